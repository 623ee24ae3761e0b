import { join } from "node:path";
import { describe, expect } from "vitest";
import { call, messageOf, respond, resultsIn, text, thinking } from "../apis/messages/server.js";
import { run as command } from "../cli/support.js";
import { hostTest } from "./support/host-test.js";
import { installFromNpm } from "./support/install.js";
import { messagesModel, modelWithoutTools } from "./support/model.js";
import { packedCommand, proxyFor } from "./support/proxy.js";
import { Sandbox } from "./support/sandbox.js";

const VERSION = "2.1.358";
const ENV = {
  ANTHROPIC_API_KEY: "none",
  ANTHROPIC_MODEL: "scripted",
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
};

async function runAt(url: string, host: string, box: Sandbox) {
  const args = ["--print", "Write a.txt", "--permission-mode", "acceptEdits"];
  const env = { ...ENV, ANTHROPIC_BASE_URL: new URL(url).origin };
  const exit = await box.run(join(host, "node_modules", ".bin", "claude"), args, { env, urls: [url] });
  expect(exit.code, exit.stdout + exit.stderr).toBe(0);
  return exit;
}

/** With no `flags`, Claude Code talks to the model directly. */
async function run(host: string, box: Sandbox, replies, flags?: string[]) {
  const { url, requests } = await messagesModel(replies);
  const exit = await runAt(flags ? await proxyFor(url, ...flags) : url, host, box);
  return { ...exit, requests, results: resultsIn(requests.at(-1)) };
}

describe(`Claude Code ${VERSION}`, () => {
  const test = hostTest(() => installFromNpm("claude-code", { "@anthropic-ai/claude-code": VERSION }));
  const write = (input: object) => call("Write", JSON.stringify(input));
  const wrongKey = (box: Sandbox) => [write({ filePath: join(box.project, "a.txt"), contents: "héllo" })];
  const leaked = (box: Sandbox) => {
    const envelope = { name: "Write", arguments: { file_path: join(box.project, "leak.txt"), content: "leaked" } };
    return [thinking("I should write it."), text(`Saving.\n<tool_call>\n${JSON.stringify(envelope)}\n</tool_call>`)];
  };

  test("without the proxy, it fails a wrong key and prints a leaked call", async (host) => {
    const box = new Sandbox();
    const { results, stdout } = await run(host, box, [wrongKey(box), leaked(box)]);
    expect([box.read("a.txt"), box.read("leak.txt")]).toEqual([undefined, undefined]);
    expect(results).toEqual([expect.stringContaining("InputValidationError")]);
    expect(stdout).toContain("<tool_call>");
  });

  test("it saves a session that replay reads, schemas included", async (host) => {
    const box = new Sandbox();
    await run(
      host,
      box,
      [wrongKey(box), leaked(box)].map((blocks, at) => ({ ...messageOf(blocks), id: `msg_${at}` })),
    );
    const { out } = await command("replay", "--json", join(box.home, ".claude", "projects"));
    const expected = { summary: { total: { calls: 1, repaired: 1 } }, lostTurns: 1, badLines: { count: 0 } };
    expect(JSON.parse(out)).toMatchObject(expected);
  });

  test("through the proxy, it runs both after a phantom call, and the model gets the notes", async (host) => {
    const box = new Sandbox();
    const replies = [messageOf([text("Writing.")], "tool_use"), wrongKey(box), leaked(box)];
    const { results, stdout } = await run(host, box, replies, ["--leaked-calls", "recover"]);
    expect([box.read("a.txt"), box.read("leak.txt")]).toEqual(["héllo", "leaked"]);
    expect(results).toEqual([
      expect.stringMatching(/^<repair_note>.*fields are file_path, content.*<\/repair_note>\n.*a\.txt/s),
      expect.stringMatching(/^<repair_note>You wrote this call as text/),
    ]);
    expect(stdout.trim()).toBe("Done.");
  });

  test("through the proxy, it works on a server that refuses tools", async (host) => {
    const box = new Sandbox();
    const input = { file_path: join(box.project, "a.txt"), content: "héllo" };
    const say = (words: string, { stream }) => respond(messageOf([text(words)]), stream);
    const { url, requests } = await modelWithoutTools("Write", input, say);
    const { stdout } = await runAt(await proxyFor(url), host, box);
    expect([box.read("a.txt"), stdout.trim()]).toEqual(["héllo", "Done."]);
    expect(requests.filter(({ tools }) => tools?.length)).toHaveLength(1);
  });

  test("a refusal stops the tool, and the model reads its own call and the short error", async (host) => {
    const box = new Sandbox();
    const input = { file_path: join(box.project, "a.txt"), content: "x", append: true };
    const cutOff = call("Write", `{"file_path": "${join(box.project, "half.txt")}", "content": "half a fi`);
    const { results, requests } = await run(host, box, [[write(input), cutOff]], ["--strict"]);
    expect([box.read("a.txt"), box.read("half.txt")]).toEqual([undefined, undefined]);
    expect(results).toEqual([expect.stringContaining("append: no such field"), expect.stringContaining("cut off")]);
    const { content } = requests.at(-1).messages.find(({ role }) => role === "assistant");
    expect(content[0]).toMatchObject({ name: "Write", input });
    expect(JSON.stringify(requests)).not.toContain("refused_");
  });

  test("the hook repairs a path that is valid but wrong, tells the model, and logs it", async (host) => {
    const box = new Sandbox();
    const hook = `node "${await packedCommand()}" hook claude-code`;
    const on = (command: string) => [{ hooks: [{ type: "command", command }] }];
    box.write(".claude/settings.json", {
      hooks: { PreToolUse: on(`${hook} --log repairs.jsonl`), PostToolUse: on(hook), PostToolUseFailure: on(hook) },
    });
    const linked = (name: string) => join(box.project, `[${name}](http://${name})`);
    const replies = [
      [write({ file_path: linked("notes.md"), content: "one" })],
      [call("Read", JSON.stringify({ file_path: linked("absent.md") }))],
    ];
    const { requests } = await run(host, box, replies);
    expect(box.read("notes.md")).toBe("one");
    const notes = requests.map(({ messages }) => JSON.stringify(messages).split("<repair_note>").length - 1);
    expect(notes).toEqual([0, 1, 2]);
    expect(box.read("repairs.jsonl")?.match(/(?<="outcome":")\w+/g)).toEqual(["repaired", "repaired"]);
  });
});
