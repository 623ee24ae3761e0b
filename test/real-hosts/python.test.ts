import { join } from "node:path";
import { describe, expect } from "vitest";
import { hostTest } from "./support/host-test.js";
import { installFromPyPI, ROOT } from "./support/install.js";
import { scriptedModel, toolResults } from "./support/model.js";
import { proxyFor } from "./support/proxy.js";
import { Sandbox } from "./support/sandbox.js";

const OPENAI = "openai==3.76.1";
const EXAMPLE = join(ROOT, "examples", "python", "agent.py");

async function run(venv: string, hasProxy: boolean) {
  const model = await scriptedModel([{ calls: [{ name: "get_forecast", input: `{'cities': "Oslo", "days": "3",}` }] }]);
  const url = hasProxy ? await proxyFor(model.url) : model.url;
  const env = { OPENAI_BASE_URL: url, EXAMPLE_MODEL: "scripted" };
  const exit = await new Sandbox().run(join(venv, "bin", "python"), [EXAMPLE], { env, urls: [url] });
  expect(exit.code, exit.stderr).toBe(0);
  return { stdout: exit.stdout, results: toolResults(model.requests.at(-1)) };
}

describe(`the Python example, with ${OPENAI}`, () => {
  const test = hostTest(() => installFromPyPI("openai-python", OPENAI));

  test("fails the faulty call without the proxy", async (venv) => {
    expect((await run(venv, false)).results).toEqual([expect.stringMatching(/^Invalid arguments/)]);
  });

  test("runs it through the proxy, and tells the model", async (venv) => {
    const { stdout, results } = await run(venv, true);
    expect(stdout).toBe('get_forecast {"cities":["Oslo"],"days":3} -> Oslo: rain for 3 days\nDone.\n');
    expect(results).toEqual([expect.stringMatching(/^<repair_note>.*<\/repair_note>\nOslo: rain for 3 days$/s)]);
  });
});
