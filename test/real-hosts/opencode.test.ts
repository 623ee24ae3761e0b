import { join } from "node:path";
import { describe, expect } from "vitest";
import type { Reply } from "../../examples/support/scripted-server.js";
import { call, resultsIn } from "../apis/messages/server.js";
import { hostTest } from "./support/host-test.js";
import { installFromNpm } from "./support/install.js";
import { messagesModel, scriptedModel, toolResults } from "./support/model.js";
import { packedPackage } from "./support/pack.js";
import { Sandbox } from "./support/sandbox.js";

const OFF = "AUTOUPDATE MODELS_FETCH FREE_MODELS DEFAULT_PLUGINS LSP_DOWNLOAD CLAUDE_CODE EXTERNAL_SKILLS FILEWATCHER";
const OFFLINE = Object.fromEntries(`${OFF} PROJECT_CONFIG`.split(" ").map((name) => [`OPENCODE_DISABLE_${name}`, "1"]));

const VERSIONS = [
  {
    name: "opencode-1",
    npm: "opencode-ai",
    version: "1.19.5",
    flags: [],
    pathKey: "filePath",
    config: (dir: string, options: object) => ({ plugin: [[dir, options]] }),
  },
  {
    name: "opencode-2",
    npm: "@opencode/cli",
    version: "2.2.5",
    flags: ["--standalone"],
    pathKey: "path",
    config: (dir: string, options: object) => ({ plugins: [{ package: dir, options }] }),
  },
];

describe.each(VERSIONS)("OpenCode $version", ({ name, npm, version, flags, pathKey, config }) => {
  const test = hostTest(() => installFromNpm(name, { [npm]: version }));
  const broken: Reply = { calls: [{ name: "functions.write", input: "{'file': 'a.txt', 'contents': 'héllo',}" }] };
  const leaked: Reply = {
    text: `Writing.\n<tool_call>\n{"name": "write", "arguments": {"${pathKey}": "a.txt", "content": "leaked"}}\n</tool_call>`,
  };

  async function run(host: string, replies: Reply[], options?: object) {
    const { url, requests } = await scriptedModel(replies);
    const outcome = await runAgainst(host, "@ai-sdk/openai-compatible", url, options);
    return { ...outcome, results: toolResults(requests.at(-1)) };
  }

  /** With no `options`, the plugin is left out. */
  async function runAgainst(host: string, provider: string, url: string, options?: object) {
    const sandbox = new Sandbox();
    const dir = join(sandbox.home, ".config", "opencode");
    sandbox.write(join(dir, "opencode.json"), {
      share: "disabled",
      enabled_providers: ["mock"],
      model: "mock/scripted",
      provider: {
        mock: { npm: provider, options: { baseURL: url, apiKey: "none" }, models: { scripted: {} } },
      },
      ...(options && config((await packedPackage()).dir, options)),
    });
    // Without these, 1.x tries to install its plugin types.
    const dependencies = { "@opencode-ai/plugin": "*" };
    sandbox.write(join(dir, "node_modules", ".keep"), "");
    sandbox.write(join(dir, "package.json"), { dependencies });
    sandbox.write(join(dir, "package-lock.json"), { packages: { "": { dependencies } } });
    const args = ["run", ...flags, "--print-logs", "--title", "test", "Write a.txt"];
    const exit = await sandbox.run(join(host, "node_modules", ".bin", "opencode"), args, { env: OFFLINE, urls: [url] });
    expect(exit.code, exit.stderr).toBe(0);
    return { ...exit, sandbox, file: sandbox.read("a.txt") };
  }

  test("fails the faulty call without the plugin", async (host) => {
    const { file, results } = await run(host, [broken]);
    expect(results).toHaveLength(1);
    expect(file).toBeUndefined();
  });

  test("repairs a name, syntax and keys, tells the model, and logs it", async (host) => {
    const { file, results, sandbox } = await run(host, [broken], { log: "repairs.jsonl" });
    expect(file).toBe("héllo");
    expect(results).toEqual([expect.stringMatching(/^<repair_note>.*fields are .*content.*<\/repair_note>\n/s)]);
    expect(sandbox.read("repairs.jsonl")).toContain('"repaired"');
  });

  test("keeps a leaked call that nothing replaces, and warns", async (host) => {
    const { file, stdout, stderr } = await run(host, [leaked, {}], {});
    expect(file).toBeUndefined();
    expect(stdout.trim()).toBe(leaked.text);
    expect(stderr).toContain("It did not run, and is left in the text");
  });

  test("retries a phantom call, and recovers a leaked one when asked to", async (host) => {
    const { file, results } = await run(host, [{ finish: "tool_calls" }, leaked], { leakedCalls: "recover" });
    expect(file).toBe("leaked");
    expect(results).toEqual([expect.stringContaining("<repair_note>You wrote this call as text")]);
  });

  test("repairs a call on the Messages API too", async (host) => {
    const { url, requests } = await messagesModel([[call("write", "{'file': 'a.txt', 'contents': 'héllo',}")]]);
    const { file } = await runAgainst(host, "@ai-sdk/anthropic", url, {});
    expect(file).toBe("héllo");
    expect(resultsIn(requests.at(-1))).toEqual([expect.stringMatching(/^<repair_note>.*fields are .*content/s)]);
  });

  test("runs no refused call and no cut-off one", async (host) => {
    const unknownKey = `{"${pathKey}": "a.txt", "content": "x", "append": true}`;
    const cutOff = `{"${pathKey}": "a.txt", "content": "hal`;
    const calls = [unknownKey, cutOff].map((input) => ({ name: "write", input }));
    const { file, results } = await run(host, [{ calls }], { strict: true });
    expect(file).toBeUndefined();
    expect(results).toEqual([expect.stringContaining("append: no such field"), expect.stringContaining("cut off")]);
  });
});
