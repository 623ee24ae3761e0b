import { join } from "node:path";
import { describe, expect } from "vitest";
import { rejection } from "../../examples/support/scripted-server.js";
import { CODEX_TOOLS, CODEX_VERSION } from "../../src/cli/replay/formats/codex-tools.js";
import { call, message, respond, responseOf } from "../apis/responses/server.js";
import { run as command } from "../cli/support.js";
import { loopback } from "../support/loopback.js";
import { hostTest } from "./support/host-test.js";
import { installFromNpm, ROOT } from "./support/install.js";
import { modelWithoutTools } from "./support/model.js";
import { proxyFor } from "./support/proxy.js";
import { Sandbox } from "./support/sandbox.js";

const VERSION = "0.177.3";
const FILE_SERVER = join(ROOT, "node_modules", "@modelcontextprotocol", "server-filesystem", "dist", "index.js");
/** Codex offers `apply_patch` only to a model in its catalogue. */
const CATALOGUED = "gpt-5.5";
const ECHO = "printf tide > a.txt";
const PATCH = "*** Begin Patch\n*** Add File: a.txt\n+tide\n*** End Patch\n";
const FILE = { path: "a.txt", content: "tide" };

const settings = (model: string, url: string) => `
model = "${model}"
model_provider = "repaired"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, apps = false }

[model_providers.repaired]
name = "repaired"
base_url = "${url}"
env_key = "UPSTREAM_API_KEY"
wire_api = "responses"
`;

const fileServer = (dir: string) => `
[mcp_servers.fs]
command = ${JSON.stringify(process.execPath)}
args = ${JSON.stringify([FILE_SERVER, dir])}
required = true
startup_timeout_sec = 60
`;

async function runAt(url: string, host: string, { model = "qwen3-coder", hasMcp = false, more = "" } = {}) {
  const sandbox = new Sandbox();
  const config = more + settings(model, url) + (hasMcp ? fileServer(sandbox.project) : "");
  sandbox.write(join(sandbox.home, ".codex", "config.toml"), config);
  const args = ["exec", "--skip-git-repo-check", "Write a.txt"];
  const options = { env: { UPSTREAM_API_KEY: "none" }, urls: [url] };
  const exit = await sandbox.run(join(host, "node_modules", ".bin", "codex"), args, options);
  expect(exit.code, exit.stderr).toBe(0);
  return { sandbox, file: sandbox.read("a.txt")?.trim(), stdout: exit.stdout };
}

describe(`Codex ${VERSION}`, () => {
  const test = hostTest(() => installFromNpm("codex", { "@openai/codex": VERSION }));

  /** `first` is the model's first item, or a function that returns the HTTP response. With no `flags`, there is no proxy. */
  async function run(host: string, first, flags?: string[], options = {}) {
    const requests = [];
    const upstream = await loopback((body) => {
      const turn = requests.push(body) - 1;
      const reply = turn === 0 ? first : message("Done.");
      return typeof reply === "function" ? reply() : respond(responseOf([reply], {}, turn), true);
    });
    const url = flags ? await proxyFor(upstream, ...flags) : upstream;
    const { sandbox, file } = await runAt(url, host, options);
    const { output } = requests.at(-1).input.findLast(({ type }) => type.endsWith("call_output")) ?? {};
    const result = Array.isArray(output) ? output.map(({ text }) => text).join("\n") : output;
    return { sandbox, requests, result, file };
  }

  test("fails a call with a wrong key without the proxy", async (host) => {
    const { file, result } = await run(host, call("exec_command", { command: ECHO }));
    expect([file, result]).toEqual([undefined, expect.stringContaining("missing field `cmd`")]);
  });

  test("saves a session that replay reads, and sends the schemas that replay assumes", async (host) => {
    const { sandbox, requests } = await run(host, call("exec_command", { command: ECHO }), undefined, {
      model: CATALOGUED,
    });
    const { out, err } = await command("replay", "--json", join(sandbox.home, ".codex", "sessions"));
    expect([JSON.parse(out).summary.total, JSON.parse(out).badLines.count], err).toMatchObject([
      { calls: 1, repaired: 1 },
      0,
    ]);
    const sent = JSON.parse(
      JSON.stringify(requests[0].tools, (key, value) => (key === "description" ? undefined : value)),
    );
    const schemaOf = ({ type, name, parameters }) => ({ type, name, parameters });
    expect(sent.map(schemaOf)).toEqual(expect.arrayContaining(CODEX_TOOLS.map(schemaOf)));
    expect(CODEX_VERSION).toBe(VERSION);
  });

  test("repairs a wrong key and a whole number, and tells the model", async (host) => {
    const { file, result } = await run(host, call("exec_command", `{"command":"${ECHO}","yield_time_ms":5000.0}`), []);
    expect([file, result]).toEqual([
      "tide",
      expect.stringMatching(/^<repair_note>.*fields are cmd,.*in yield_time_ms/s),
    ]);
  });

  const LEAK = `<tool_call>{"name": "exec_command", "arguments": {"cmd": "${ECHO}"}}</tool_call>`;

  test("recovers a leaked call when asked to, and tells the model", async (host) => {
    const { file, result } = await run(host, message(`Writing.\n${LEAK}`), ["--leaked-calls=recover"]);
    expect([file, result]).toEqual(["tide", expect.stringContaining("<repair_note>You wrote this call as text")]);
  });

  test("runs a call that the server rejected", async (host) => {
    expect((await run(host, () => rejection(LEAK), [])).file).toBe("tide");
  });

  test("works on a server that refuses tools", async (host) => {
    let turn = 0;
    const say = (words: string) => respond(responseOf([message(words)], {}, turn++), true);
    const { url, requests } = await modelWithoutTools("exec_command", { cmd: ECHO }, say);
    // Codex offers web search by default. The server would run that tool, so it rules out the prompted form.
    const { file, stdout } = await runAt(await proxyFor(url), host, { more: 'web_search = "disabled"' });
    expect([file, stdout.trim()]).toEqual(["tide", "Done."]);
    expect(requests.filter(({ tools }) => tools?.length)).toHaveLength(1);
  });

  test("runs no refused call", async (host) => {
    const { file, result } = await run(host, call("exec_command", { cmd: ECHO, dry_run: true }), ["--strict"]);
    expect([file, result]).toEqual([undefined, expect.stringContaining("dry_run: no such field")]);
  });

  test("splits a name that is joined to its namespace", async (host) => {
    const { file, result } = await run(host, call("mcp__fs.write_file", FILE), [], { hasMcp: true });
    expect([file, result]).toEqual(["tide", expect.stringContaining('in the namespace "mcp__fs"')]);
  });

  test("makes a custom call of a function call to apply_patch", async (host) => {
    const { file, result } = await run(host, call("apply_patch", { patch: PATCH }), [], { model: CATALOGUED });
    expect([file, result]).toEqual(["tide", expect.stringMatching(/^<repair_note>/)]);
  });

  for (const [sent, options] of [
    [call("mcp__fs__write_file", FILE), { hasMcp: true }],
    [call("apply_patch", { input: PATCH }), { model: CATALOGUED }],
  ]) {
    test(`offers ${sent.name} as a function with --plain-tools`, async (host) => {
      const { file, requests } = await run(host, sent, ["--plain-tools"], options);
      expect(file).toBe("tide");
      expect(requests[0].tools).toContainEqual(expect.objectContaining({ type: "function", name: sent.name }));
      expect(requests[1].input.slice(-2)).toMatchObject([sent, { type: "function_call_output" }]);
    });
  }
});
