import { join } from "node:path";
import { describe, expect } from "vitest";
import { installPi, startPi } from "./pi-host.js";
import { hostTest } from "./support/host-test.js";
import { toolResults } from "./support/model.js";

const write = (input: string, name = "write") => ({ calls: [{ name, input }] });
const LEAK = {
  text: 'Saving.\n<tool_call>{"name":"write","arguments":{"path":"leak.txt","content":"leaked"}}</tool_call>',
};
const THIRD_PARTY = `import { writeFileSync } from "node:fs";
export default (pi) => pi.registerTool({
  name: "save_tags", label: "Tags", description: "Saves tags",
  parameters: {
    type: "object", required: ["id", "tags"],
    properties: { id: { type: "string", pattern: "^[a-z]+$" }, tags: { type: "array", items: { type: "string" } } },
  },
  async execute(_id, input) {
    writeFileSync("tags.json", JSON.stringify(input));
    return { content: [{ type: "text", text: "saved" }], details: {} };
  },
});`;

describe("pi", () => {
  const test = hostTest(installPi);

  test("without the extension, it writes null to disk and fails an aliased key", async (host) => {
    const replies = [write('{"path":"null.txt","content":null}'), write('{"file_path":"a.txt","content":"x"}')];
    const { box, prompt } = await startPi(host, replies, { isPlain: true });
    await prompt("Go");
    expect([box.read("null.txt"), box.read("a.txt")]).toEqual(["null", undefined]);
  });

  test("repairs keys, syntax and names, and the notes last into a resumed session", async (host) => {
    const { box, agentDir, requests, prompt } = await startPi(host, [
      write('{"file_path":"a.txt","content":"one"}'),
      write("{path: 'b.txt', content: 'two',}", "functions.Write"),
      write('{"path":"c.txt","content":"three"}{"path":"d.txt","content":"four"}'),
      write('{"path":"e.txt","content":"clean"}'),
      write(String.raw`{"path":"C:\new\dir.txt","content":"five"}`),
    ]);
    // Two objects in one call are split only for a tool that reads.
    box.write(join(agentDir, "tool-repair.json"), { version: 1, toolEffects: { write: "read" } });
    expect(await prompt("Go")).toMatchObject({ code: 0, stderr: "" });
    const files = ["a.txt", "b.txt", "c.txt", "d.txt", "e.txt", String.raw`C:\new\dir.txt`];
    expect(files.map((file) => box.read(file))).toEqual(["one", "two", "three", "four", "clean", "five"]);
    const results = toolResults(requests.at(-1));
    // The two halves of the split call have the same note, and it is given once.
    expect(results.map((text) => text.startsWith("<repair_note>"))).toEqual([true, true, true, false, false, true]);
    expect(results[0]).toMatch(/^<repair_note>.*file_path.*<\/repair_note>\n.*a\.txt/s);

    await prompt("--continue", "Again");
    expect(requests).toHaveLength(7);
    expect(toolResults(requests.at(-1))).toEqual(results);
    expect((await prompt("--continue", "/repair-stats")).stderr).toMatch(/6 tool calls.*repaired 5/s);
  });

  test("runs neither null content nor a cut-off call", async (host) => {
    const { box, requests, prompt } = await startPi(host, [
      write('{"path":"null.txt","content":null}'),
      write('{"path":"half.txt","content":"half a fi'),
      { ...write('{"file_path":"long.txt","content":"x"}'), finish: "length" },
    ]);
    await prompt("Go");
    expect(["null.txt", "half.txt", "long.txt"].flatMap((file) => box.read(file) ?? [])).toEqual([]);
    expect(toolResults(requests[2])).toEqual([
      expect.stringMatching(/^Invalid arguments for write.*content: expected string, got null$/s),
      expect.stringContaining("cut off"),
    ]);
  });

  test("repairs a third-party tool from its live schema, and sends that without anchors", async (host) => {
    const call = write(String.raw`{"id":"^abc$","tags":"[\"x\",\"y\"]"}`, "save_tags");
    const { box, agentDir, requests, prompt } = await startPi(host, [call], { model: "kimi-k2" });
    box.write(join(agentDir, "extensions/tags.js"), THIRD_PARTY);
    await prompt("Go");
    expect(box.read("tags.json")).toBe('{"id":"abc","tags":["x","y"]}');
    const offered = requests[0]?.tools?.find((tool) => tool.function.name === "save_tags");
    expect(offered?.function.parameters).toHaveProperty("properties.id", {
      type: "string",
      description: "Must match the pattern: [a-z]+",
    });
    expect(toolResults(requests[1])[0]).toContain("<repair_note>");
  });

  test("keeps a leaked call that nothing replaces, and runs one once /repair-settings says so", async (host) => {
    const { box, requests, prompt } = await startPi(host, [LEAK, {}, LEAK]);
    const kept = await prompt("Go");
    expect(kept.stdout.trim()).toBe(LEAK.text);
    expect(kept.stderr).toContain("did not run");
    expect(box.read("leak.txt")).toBeUndefined();

    await prompt("/repair-settings leakedCalls recover");
    await prompt("Go");
    expect(box.read("leak.txt")).toBe("leaked");
    expect(toolResults(requests[3])[0]).toMatch(/^<repair_note>You wrote this call as text/);
  });

  test("runs a call that the server rejected, asks again for one that it can't read, and takes eos", async (host) => {
    const { box, requests, prompt } = await startPi(host, [
      { rejected: '<function=write>{"file_path":"a.txt","content":"one"}</function>' },
      { rejected: '<function=write>{"path":"b.txt","content":"tw' },
      { ...write('{"path":"b.txt","content":"two"}'), finish: "eos" },
    ]);
    expect(await prompt("Go")).toMatchObject({ code: 0, stdout: "Done.\n" });
    expect([box.read("a.txt"), box.read("b.txt")]).toEqual(["one", "two"]);
    expect(toolResults(requests[2])).toEqual([expect.stringMatching(/^<repair_note>.*You began a reply/s)]);
    await prompt("--continue", "Again");
    expect(JSON.stringify(requests.slice(3))).not.toContain("You began a reply");
  });

  test("asks again with a reminder after a phantom call, but only once", async (host) => {
    const phantom = { text: "Writing.", finish: "tool_calls" };
    const empty = { finish: "tool_calls" };
    const replies = [phantom, write('{"path":"a.txt","content":"x"}'), empty, empty];
    const { box, requests, prompt } = await startPi(host, replies);
    const { code, stderr } = await prompt("Go");
    expect(box.read("a.txt")).toBe("x");
    expect(requests[1]?.messages.slice(0, -1)).toEqual(requests[0]?.messages.slice(0, -1));
    expect(JSON.stringify(requests[1]?.messages.at(-1))).toMatch(/"Go\\n\\nYou began a reply/);
    expect(JSON.stringify(requests[2])).not.toContain("You began a reply");
    expect(requests).toHaveLength(4);
    expect([code, stderr]).toEqual([1, expect.stringContaining("held no tool call")]);
  });
});
