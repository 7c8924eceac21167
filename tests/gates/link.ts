// The network between a gate and its server: a buffering proxy under a path prefix, which fails as it is told to.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { run, type Server } from "../support/server.ts";
import type { Scenario } from "./scenario.ts";

export async function openLink(server: Server, scenario: Pick<Scenario, "faults" | "link">, stepsDone?: Promise<void>) {
  const faults = structuredClone(scenario.faults ?? []);
  const seen: string[] = [];

  async function relay(request: http.IncomingMessage, response: http.ServerResponse) {
    const path = request.url!.replace(/^\/behind\/a\/prefix/, "");
    const call = /(claim|outcome|withdraw)(\?|$)/.exec(path)?.[1] ?? (request.method === "POST" ? "submit" : "read");
    const body = await buffer(request);
    seen.push(call);
    const fault = faults.find((fault) => fault.on === call && fault.times !== 0);
    if (fault?.times) fault.times -= 1;
    if (fault?.do === "hang") return;
    if (fault?.do === "reply") return response.writeHead(fault.status!).end(fault.body);
    if (fault?.do === "wait for steps") await stepsDone;

    const upstream = http.request(server.url + path, {
      method: request.method,
      headers: request.headers,
      agent: false,
    });
    response.on("close", () => upstream.on("error", () => {}).destroy());
    const [reply] = await once(upstream.end(body), "response");
    const content = await buffer(reply);
    if (fault?.do === "drop the reply") return response.destroy();
    response.writeHead(reply.statusCode, reply.headers).end(content);
  }

  const secure = scenario.link?.endsWith("authority");
  const proxy = secure ? https.createServer(await certify(server.folder)) : http.createServer();
  proxy.on("request", (request, response) => relay(request, response).catch(() => response.destroy()));
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  // Nothing else in these tests listens on 127.0.0.2, so this port stays ours and yet refuses connections.
  const host = scenario.link === "down" ? "127.0.0.2" : "127.0.0.1";
  const authority = `${server.folder}/ca.crt`;
  return {
    url: `${secure ? "https" : "http"}://${host}:${(proxy.address() as AddressInfo).port}/behind/a/prefix`,
    env: scenario.link === "private authority" ? { SSL_CERT_FILE: authority, NODE_EXTRA_CA_CERTS: authority } : {},
    seen,
    close: () => proxy.close().closeAllConnections(),
  };
}

async function certify(cwd: string) {
  const make = (name: string, more: string) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    return run("openssl", `req -x509 -subj /CN=${name} ${key} -out ${name}.crt ${more}`.split(" "), { cwd });
  };
  await make("ca", "-addext keyUsage=keyCertSign");
  await make("proxy", "-CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE");
  return { key: readFileSync(`${cwd}/proxy.key`), cert: readFileSync(`${cwd}/proxy.crt`) };
}
