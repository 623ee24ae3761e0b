import { writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { describe, expect } from "vitest";
import type { Reply } from "../../examples/support/scripted-server.js";
import { mustExec } from "./support/exec.js";
import { hostTest } from "./support/host-test.js";
import { installed, installFromNpm } from "./support/install.js";
import { scriptedModel, toolResults } from "./support/model.js";
import { nodeAtLeast } from "./support/node.js";
import { packedPackage } from "./support/pack.js";
import { Sandbox } from "./support/sandbox.js";

// This release doesn't boot with the newest versions that its own ranges allow.
const MANIFEST = {
  private: true,
  dependencies: { "@deepseek-ai/dsh": "0.1.0-rc.8" },
  pnpm: {
    overrides: {
      "@deepseek-ai/cordis": "4.0.1",
      "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
      "@deepseek-ai/cordis-plugin-loader": "1.0.2",
      "@deepseek-ai/cordis-plugin-include": "1.0.6",
      "@deepseek-ai/cordis-plugin-timer": "1.1.3",
      "@deepseek-ai/cordis-plugin-group": "1.0.1",
    },
  },
};

async function installDsh() {
  const node = await nodeAtLeast("22.19");
  const pnpm = join(await installFromNpm("pnpm", { pnpm: "10.34.10" }, node), "node_modules/.bin");
  const path = [dirname(node), pnpm];
  const dir = await installed("dsh", MANIFEST, (cwd) => {
    writeFileSync(join(cwd, "package.json"), JSON.stringify(MANIFEST));
    const env = { ...process.env, PATH: [...path, process.env.PATH].join(delimiter) };
    return mustExec("pnpm", ["install", "--node-linker=hoisted"], { cwd, env });
  });
  return { bin: join(dir, "node_modules/.bin/dsh"), path, tarball: (await packedPackage()).tarball };
}

type Route = "deepseek" | "pi-ai";

/** Runs one headless task, with the plugin installed from the tarball unless `config` is null. */
async function run(
  host: Awaited<ReturnType<typeof installDsh>>,
  route: Route,
  replies: Reply[],
  config: object | null,
) {
  const { url, requests } = await scriptedModel(replies);
  const box = new Sandbox();
  const home = join(box.home, "dsh");
  const env = { DSH_HOME: home, DSH_TELEMETRY_DISABLED: "1", DEEPSEEK_BASE_URL: url, DEEPSEEK_API_KEY: "none" };
  const options = { env, urls: [url], path: host.path };
  const patch: object[] = config ? [{ id: "tool-repair", config }] : [];
  if (config) {
    const added = await box.run(
      host.bin,
      ["plugin", "--profile", "headless", "add", host.tarball, "--offline"],
      options,
    );
    expect(added, added.stdout + added.stderr).toMatchObject({ code: 0 });
  }
  if (route === "pi-ai") {
    const scripted = { apiKeyEnv: "DEEPSEEK_API_KEY", api: "openai-completions", baseURL: url, models: [{ id: "m" }] };
    patch.push({ id: "llm-pi-ai", config: { providers: { scripted } } });
    patch.push({ id: "agent-default-model", config: { provider: "scripted", model: "m" } });
  }
  box.write(join(home, "cordis.patch.yml"), patch);
  const exit = await box.run(host.bin, ["--profile", "headless", "Go"], options);
  return { box, requests, exit };
}

const call = (name: string, input: string): Reply => ({ calls: [{ name, input }] });
const HALF = call("write", '{"file_path":"half.txt","content":"half a fi');
const LEAK: Reply = {
  text: `Saving.
<｜DSML｜tool_calls>
<｜DSML｜invoke name="write">
<｜DSML｜parameter name="file_path" string="true">leak.txt</｜DSML｜parameter>
<｜DSML｜parameter name="content" string="true">leaked</｜DSML｜parameter>
</｜DSML｜invoke>
</｜DSML｜tool_calls>`,
};

describe("DeepSeek Harness", () => {
  const test = hostTest(installDsh);

  test("without the plugin, its pi-ai route writes half a file", async (host) => {
    const { box, exit } = await run(host, "pi-ai", [HALF], null);
    expect(box.read("half.txt"), exit.stderr).toBe("half a fi");
  });

  for (const route of ["deepseek", "pi-ai"] as const) {
    test(`repairs, recovers and retries on the ${route} route`, async (host) => {
      const phantom = { text: "Writing.", finish: "tool_calls" };
      const replies = [call("Write", "{path: 'a.txt', content: 'one',}"), LEAK, HALF, phantom];
      replies.push(call("write", '{"file_path":"b.txt","content":"clean"}'));
      const { box, requests, exit } = await run(host, route, replies, { leakedCalls: "recover", log: "log.jsonl" });
      expect(exit).toMatchObject({ code: 0, stdout: "Done.\n", stderr: "" });
      const files = ["a.txt", "leak.txt", "half.txt", "b.txt"].map((file) => box.read(file));
      expect(files).toEqual(["one", "leaked", undefined, "clean"]);
      expect(toolResults(requests.at(-1))).toEqual([
        expect.stringMatching(/^<repair_note>.*file_path.*<\/repair_note>.*a\.txt/s),
        expect.stringMatching(/^<repair_note>You wrote this call as text/),
        expect.stringContaining("cut off"),
        expect.not.stringContaining("repair_note"),
      ]);
      expect(requests[4]?.messages).toEqual(requests[3]?.messages);
      const outcomes = box.read("log.jsonl")?.match(/(?<="outcome":")\w+/g);
      expect(outcomes).toEqual(["repaired", "recovered", "declined", "phantom", "clean"]);
    });
  }

  test("runs a call that the server rejected, and one that ends with eos", async (host) => {
    const rejected = { rejected: '<function=write>{"path":"a.txt","content":"one"}</function>' };
    const ended = { ...call("write", '{"file_path":"b.txt","content":"two"}'), finish: "eos" };
    const { box, exit } = await run(host, "pi-ai", [rejected, ended], {});
    expect([box.read("a.txt"), box.read("b.txt")], exit.stderr).toEqual(["one", "two"]);
  });

  test("refuses under strict, and keeps a leaked call as text by default", async (host) => {
    const unknownKey = call("write", '{"file_path":"a.txt","content":"x","append":true}');
    const { box, requests, exit } = await run(host, "deepseek", [unknownKey, LEAK], { strict: true });
    expect([box.read("a.txt"), box.read("leak.txt")]).toEqual([undefined, undefined]);
    expect(toolResults(requests[1])).toEqual([expect.stringContaining("append: no such field")]);
    expect(exit.stdout.trim()).toBe(LEAK.text?.trim());
    expect(exit.stderr).toContain('leakedCalls: "recover"');
  });
});
