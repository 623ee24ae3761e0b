import { join } from "node:path";
import { describe, expect } from "vitest";
import type { Reply } from "../../examples/support/scripted-server.js";
import { hostTest } from "./support/host-test.js";
import { installFromPyPI } from "./support/install.js";
import { scriptedModel, toolResults } from "./support/model.js";
import { proxyFor } from "./support/proxy.js";
import { Sandbox } from "./support/sandbox.js";

const HERMES = "hermes-agent==0.19.0";

/** With no `flags`, Hermes talks to the model directly. */
async function run(venv: string, replies: Reply[], flags?: string[]) {
  const sandbox = new Sandbox();
  const model = await scriptedModel(replies);
  const url = flags ? await proxyFor(model.url, ...flags) : model.url;
  // JSON is YAML.
  sandbox.write(join(sandbox.home, ".hermes", "config.yaml"), {
    model: { provider: "custom", default: "scripted", base_url: url, api_key: "none", context_length: 128_000 },
    security: { tirith_enabled: false, allow_lazy_installs: false },
    model_catalog: { enabled: false },
  });
  const args = ["--toolsets", "file", "--oneshot", "Write a.txt"];
  const exit = await sandbox.run(join(venv, "bin", "hermes"), args, { urls: [url] });
  expect(exit.code, exit.stderr).toBe(0);
  return { ...exit, file: sandbox.read("a.txt"), results: toolResults(model.requests.at(-1)) };
}

describe(HERMES, () => {
  const test = hostTest(() => installFromPyPI("hermes", HERMES));
  const aliased: Reply = { calls: [{ name: "write_file", input: '{"file_path": "a.txt", "contents": "héllo"}' }] };

  test("fails the faulty call without the proxy", async (venv) => {
    const { file, results } = await run(venv, [aliased]);
    expect(results).toHaveLength(1);
    expect(file).toBeUndefined();
  });

  test("runs it through the proxy, and tells the model", async (venv) => {
    const { file, results } = await run(venv, [aliased], []);
    expect(file).toBe("héllo");
    expect(results).toEqual([expect.stringMatching(/^<repair_note>.*fields are path, content.*<\/repair_note>\n/s)]);
  });

  test("retries a phantom call, and recovers a leaked one", async (venv) => {
    const text =
      '<tool_call>\n{"name": "write_file", "arguments": {"path": "a.txt", "content": "leaked"}}\n</tool_call>';
    const { file, results } = await run(venv, [{ finish: "tool_calls" }, { text }], ["--leaked-calls", "recover"]);
    expect(file).toBe("leaked");
    expect(results).toEqual([expect.stringContaining("<repair_note>You wrote this call as text")]);
  });

  test("takes a refused call for a cut-off one, and asks again without an error", async (venv) => {
    const input = '{"path": "a.txt", "content": "x", "append": true}';
    const { file, results, stdout } = await run(venv, [{ calls: [{ name: "write_file", input }] }], ["--strict"]);
    expect([file, results, stdout.trim()]).toEqual([undefined, [], "Done."]);
  });
});
