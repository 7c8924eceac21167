import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { after, before, describe, test } from "node:test";
import { run, Server, until } from "../support/server.ts";
import { browse, CLIENT, IdentityProvider } from "./provider.ts";

process.env.SAYSO_ALLOW_PRIVATE_TARGETS = "true";
// The provider warns of each setting that it would not want in production.
console.warn = console.info = () => {};

async function postgres() {
  const schema = `sso_${randomBytes(8).toString("hex")}`;
  await run("psql", [process.env.SAYSO_TEST_POSTGRES!, "--command", `CREATE SCHEMA ${schema}`]);
  return `${process.env.SAYSO_TEST_POSTGRES}?options=-csearch_path%3D${schema}`;
}

for (const engine of ["sqlite", "postgres"]) {
  describe(`single sign-on, with two nodes on ${engine}`, () => {
    const [server, second] = [new Server(), new Server()];
    let [organization, link] = ["", ""];
    let provider: IdentityProvider;

    const sayso = (...words: string[]) =>
      run("sayso", [...words, "--json"], {
        env: { PATH: process.env.PATH, SAYSO_URL: server.url, SAYSO_TOKEN: server.admin },
      });

    const configure = (...more: string[]) =>
      sayso(
        ...["sso", "set", "--issuer", provider.issuer, "--client-id", CLIENT.client_id, "--check-every", "1s"],
        ...["--role", "OnCall=reviewer", "--role", "legal=auditor", ...more],
      );

    /** Runs `sayso login`, and hands the page that it prints to a browser. */
    async function login(subject: string, browser = (page: string) => browse(page, subject)) {
      const running = sayso("login", link, "--no-browser");
      let said = "";
      running.child.stderr!.on("data", (text) => (said += text));
      const [{ stdout }] = await Promise.all([
        running,
        until("a page", () => /(http\S+)\n/.exec(said)?.[1]).then(browser),
      ]);
      return JSON.parse(stdout);
    }

    function enrol(subject: string, ...groups: string[]) {
      provider.accounts.set(subject, { email: `${subject}@Example.com`, groups });
      return subject;
    }

    const roleOf = (token: string) => server.call("GET", "/me", undefined, token).then((me) => me.role, String);
    const lapsed = (token: string) => until("the device to lapse", async () => /revoked/.test(await roleOf(token)), 20);

    before(async () => {
      const database = engine === "postgres" ? await postgres() : server.database;
      const founded = JSON.parse(
        (await sayso("org", "create", "Example", "--admin", "ana@example.com", "--database", database)).stdout,
      );
      organization = founded.id;
      await Promise.all(
        [server, second].map((node) => Object.assign(node, { database, admin: founded.token }).serve()),
      );
      const settings = await server.call("GET", "/sso");
      link = settings.link;
      provider = await IdentityProvider.start(settings.redirect_uri);
      await configure("--client-secret", CLIENT.client_secret);
    });

    after(async () => {
      await second.stop();
      await server.stop();
      provider.stop();
    });

    test("groups give a role that follows them, until the provider ends the account", async () => {
      const { token, me } = await login(enrol("rita", "legal", "oncall"));
      assert.deepEqual([me.email, me.role], ["rita@example.com", "reviewer"]);
      const asked = provider.refreshes;
      await until("several checks", () => provider.refreshes >= asked + 2);
      enrol("rita", "legal");
      await until("the lower role", async () => (await roleOf(token)) === "auditor", 20);

      provider.accounts.delete("rita");
      await lapsed(token);
      const record = await server.text("GET", "/audit/export");
      assert.match(record, /"sso\.lapsed".*invalid_grant/);
      assert.doesNotMatch(record + (await server.text("GET", "/sso")), /odd\+characters/);
    });

    test("a group with a role routes requests too, and groups that an admin gave stay", async () => {
      const { token, me } = await login(enrol("gus", "OnCall", "everyone"));
      assert.deepEqual(me.groups, ["oncall"]);
      await sayso("member", "groups", "gus@example.com", "oncall", "night");
      const agent = await server.call("POST", "/agents", { name: "pager", route: { group: "oncall" } });
      await server.call("POST", "/requests", { tool: "restart" }, agent.token);
      const seen = async () => (await server.call("GET", "/requests", undefined, token)).requests.length;
      assert.equal(await seen(), 1);

      enrol("gus", "legal");
      await until("the request to be out of reach", async () => (await seen()) === 0, 20);
      assert.deepEqual((await server.call("GET", "/me", undefined, token)).groups, ["legal", "night"]);
    });

    test("leaving the last group with a role ends access too", async () => {
      const { token } = await login(enrol("omar", "oncall"));
      enrol("omar", "sales");
      await lapsed(token);
      await assert.rejects(login("omar"), /none of this person's groups/);
    });

    test("an email alone takes over nobody's place", async () => {
      await login(enrol("first", "oncall"));
      provider.accounts.set("second", { email: "first@example.com", groups: ["oncall"] });
      await assert.rejects(login("second"), /belongs to another account/);
      provider.accounts.set("third", { email: "ana@example.com", email_verified: false, groups: ["oncall"] });
      await assert.rejects(login("third"), /no verified email/);
      await assert.rejects(login(enrol("ana", "oncall")), /last admin/);
    });

    test("a code works once, and only with the verifier of the device that began", async () => {
      const verifier = randomBytes(32).toString("base64url");
      const challenge = createHash("sha256").update(verifier).digest("base64url");
      const { url } = await server.call("POST", "/sso/start", { organization, challenge, port: 1 });
      const code = new URL(await browse(url, enrol("pat", "oncall"), /^http:\/\/127\.0\.0\.1:1\//)).searchParams.get(
        "code",
      );
      const finish = (verifier: string) => server.call("POST", "/sso/finish", { organization, code, verifier });
      await assert.rejects(finish("x".repeat(43)), /unauthorized/);
      assert.equal((await finish(verifier)).me.role, "reviewer");
      await assert.rejects(finish(verifier), /unauthorized/);
    });

    test("a device says why a sign-in was cancelled, and keeps a code that is another server's", async () => {
      await assert.rejects(login(""), /the identity provider refused/);
      const elsewhere = async (page: string) => {
        const back = await browse(page, enrol("sam", "oncall"), /&link=/);
        return browse(
          back.replace(/&link=.*/, `&link=${encodeURIComponent(link.replace(server.url, second.url))}`),
          "",
        );
      };
      await assert.rejects(login("sam", elsewhere), /so it was dropped/);
    });

    test("with no refresh token a device lasts as long as the ID token, and no longer than single sign-on", async () => {
      await configure("--scope", "email,groups");
      const { token } = await login(enrol("tess", "oncall"));
      const [device] = JSON.parse((await sayso("member", "show", "tess@example.com")).stdout).devices;
      assert.ok(Math.abs(Date.parse(device.expires_at) - Date.parse(device.created_at) - 600_000) < 30_000);
      await sayso("sso", "remove");
      assert.match(await roleOf(token), /revoked/);
      await assert.rejects(sayso("login", link, "--no-browser"), /no single sign-on/);
    });
  });
}
