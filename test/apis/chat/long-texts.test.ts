import { expect, test } from "vitest";
import { ChatDecoder } from "../../../src/apis/chat/decoder.js";

const chunk = (delta, inChoice = {}, beside = {}) =>
  JSON.stringify({ id: "r", choices: [{ index: 0, delta, finish_reason: null, ...inChoice }], ...beside });
const WORDS = Array.from({ length: 100 }, (_, at) => ["word ", 'a "b"\n', "é(.*", "content"][at % 11] ?? `w${at} `);

function partsOf(events) {
  const decoder = new ChatDecoder({});
  const parts = [...events.flatMap((data) => decoder.push({ raw: data, data })), ...decoder.end()];
  return parts.map(({ frame, ...part }) => ({ ...part, hasRole: frame?.hasRole }));
}

// A line break in the JSON changes no value, and no two of these chunks are then alike enough for a pattern.
const unalike = (events) => events.map((data, at) => data + "\n".repeat(at));

test.each([
  ["nothing else", (content) => chunk({ content })],
  ["padding", (content, at) => chunk({ content }, {}, { obfuscation: "x".repeat(at % 7) })],
  ["padding where we don't know it", (content, at) => chunk({ content, obfuscation: at < 60 ? "" : "x" })],
  ["a role", (content) => chunk({ role: "assistant", content })],
  ["reasoning", (content) => chunk({ content, reasoning: "so" })],
  ["a second choice", (content) => chunk({ content }, { index: 1 })],
  ["the key twice", (content) => chunk({ content: "same" }, {}, { provider: { content } })],
])("a long text whose chunks have %s is read as if each were parsed", (_, write) => {
  const texts = WORDS.map((word, at) => write(word, at));
  const events = [...texts, chunk({ content: "" }), ...texts, chunk({}, { finish_reason: "stop" }), texts[5], "[DONE]"];
  const parts = partsOf(events);
  expect(parts.filter(({ type }) => type === "text").length).toBeGreaterThanOrEqual(200);
  expect(parts).toEqual(partsOf(unalike(events)));
});
