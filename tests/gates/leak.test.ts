import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { describe, test } from "node:test";
import { Server, until } from "../support/server.ts";
import { gates } from "./gates.ts";

describe("leak: a password in the arguments is in no log, and in nothing that an auditor reads", () => {
  for (const [name, gate] of Object.entries(gates)) {
    test(name, async (t) => {
      const server = await Server.start({ keepsLog: true });
      t.after(() => server.stop());
      const { invite } = await server.call("POST", "/members", { email: "cy@example.com", role: "auditor" });
      const auditor = (await server.call("POST", "/sign-in", { invite })).token;
      const key = await server.agent("agent", {});
      const env = { PATH: process.env.PATH, HOME: server.folder, SAYSO_URL: server.url, SAYSO_TOKEN: key };
      const RAN = `${server.folder}/ran`;
      writeFileSync(RAN, "");

      const call = gate.start('{"password":"hunter2","path":"/hunter2","then":"fail"}', { ...env, RAN });
      const request = await server.pending((json) => json.includes("hunter2"));
      await server.decide(request, "approve");
      await call.said;
      await assert.rejects(server.call("POST", "/requests", { tool: "act", impact: "hunter2" }, key));
      await until("the refusal to be logged", () => server.log.includes("422"));

      const routes = ["/requests", "/changes", "/audit/export", "/audit/report", `/requests/${request.id}`];
      const read = await Promise.all(routes.map((route) => server.text("GET", route, undefined, auditor)));
      for (const text of read) assert.ok(text.includes(request.id) && !text.includes("hunter2"), text);
      for (const secret of ["hunter2", key, server.admin]) assert.ok(!server.log.includes(secret), server.log);
    });
  }
});
