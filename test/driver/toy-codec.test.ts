import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test, vi } from "vitest";
import { READ } from "../support/schemas.js";

// The codec is the one that "Add a host" prints, so that the page can't drift from the code.
const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const [, printed] = /## Add a host[\s\S]*?```typescript\n([\s\S]*?)```/.exec(
  readFileSync(path("CONTRIBUTING.md"), "utf8"),
);
mkdirSync(path(".cache/toy"), { recursive: true });
writeFileSync(path(".cache/toy/index.ts"), printed.replaceAll('"../../', '"../../src/'));
const { withRepair } = await import(path(".cache/toy/index.ts"));

const LEAK = '<tool_call>{"name":"read","arguments":{"path":"a"}}</tool_call>';
const reply = (text, calls = [], stop = "stop") => ({ text, calls, stop });
const call = (input, name = "read") => ({ id: "1", toolName: name, input });

async function ask(options, ...replies) {
  const model = vi.fn(async () => replies.shift());
  const result = await withRepair(model, [{ name: "read", inputSchema: READ }], options)("Go.");
  return { ...result, prompts: model.mock.calls.flat() };
}

test("a toy host gets repairs, in order", async () => {
  const { calls } = await ask({}, reply("", [call('{"file":"a"}', "Read"), call('{"path":"b"}')], "tool_calls"));
  expect(calls).toEqual([call('{"path":"a"}'), call('{"path":"b"}')]);
});

test("it gets recovery, and the gates on it", async () => {
  const options = { leakedCalls: "recover" };
  expect(await ask(options, reply(`Hm.${LEAK}`))).toMatchObject({
    text: "Hm.",
    calls: [{ input: '{"path":"a"}' }],
    stop: "tool_calls",
  });
  expect(await ask(options, reply(LEAK, [], "length"))).toMatchObject({ calls: [], stop: "length" });
});

test("it gets a second request, and observe mode", async () => {
  const replies = [reply(LEAK), reply("", [call('{"path":"a"}')], "tool_calls")];
  expect(await ask({ askAgain: "on-lost-call" }, ...replies)).toMatchObject({
    calls: [call('{"path":"a"}')],
    prompts: ["Go.", expect.stringContaining("written as text")],
  });
  expect(await ask({ askAgain: "on-lost-call", observe: true }, ...replies)).toEqual({
    ...replies[0],
    prompts: ["Go."],
  });
});
