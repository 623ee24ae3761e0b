// Under the default options, if no call runs and no later reply counts, the client's text is the model's, less stray markers.
import fc from "fast-check";
import { expect, test } from "vitest";
import { repairResponse } from "../../src/driver/whole.js";
import { Pipeline } from "../../src/pipeline.js";
import { READ } from "../support/schemas.js";
import { chunked, chunkSizes, holds, textOf } from "./support.js";

const ENVELOPE = '{"name":"read","arguments":{"path":"a"}}';
const PIECES = [
  `<tool_call>${ENVELOPE}</tool_call>`,
  '<tool_call>{"name":"read","arguments":{"path": …}}</tool_call>',
  '<tool_call>{"name":"erase","arguments":{}}</tool_call>',
  "<function=read><parameter=path>a</parameter></function>",
  '[TOOL_CALLS]read[ARGS]{"path":"a"}',
  ENVELOPE,
  "Reading it.",
  "Go on?",
  "\n\n",
  "\n```\n",
];
const STRAY_MARKER = "<|tool_calls_section_end|>";
const pipeline = new Pipeline({});

const response = (pieces, finish) => [
  { type: "text-start", block: 0 },
  ...pieces.map((text) => ({ type: "text", block: 0, text })),
  { type: "text-end", block: 0 },
  { type: "finish", ...finish },
];
const BROKEN = { reason: "error", failure: { error: "The upstream broke." } };
const uselessReplies = fc.constantFrom(
  response([], { reason: "stop" }),
  response([], BROKEN),
  response(["So, for"], BROKEN),
  response(["So, for"], { reason: "" }),
  response(["Again. ", PIECES[0]], { reason: "stop" }),
);
const hosts = fc.record({
  holds: fc.constantFrom("whole", "calls", "arguments", "blocks"),
  resender: fc.constantFrom("relay", "host"),
  isRequestFixed: fc.boolean(),
  refuses: fc.constant("bad-json"),
  runsCallsAfter: fc.constant(["tool-calls"]),
});
const finishes = fc.constantFrom({ reason: "stop" }, { reason: "tool-calls" }, { reason: "length" }, BROKEN);
const choices = fc.constantFrom(undefined, "none", "required");

function clientText(text, sizes, finish, second, host, toolChoice) {
  const turn = pipeline.turn({ modelId: "m", tools: [{ name: "read", inputSchema: READ }], toolChoice }, host);
  let { parts, ask } = repairResponse(turn, response(chunked(text, sizes), finish));
  // A host that resends drops the first response.
  if (ask) parts = [...(host.resender === "relay" ? parts : []), ...repairResponse(turn, second).parts];
  expect(parts.filter(({ type }) => type.startsWith("call"))).toEqual([]);
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

test("the client gets the text as it was written", () => {
  const texts = textOf(PIECES.concat(PIECES)).filter((text) => text.trim() !== "");
  holds(texts, chunkSizes, finishes, uselessReplies, hosts, choices, (text, ...rest) => {
    expect(clientText(text, ...rest)).toBe(text);
  });
});

test("nothing goes but a stray marker", () => {
  // A marker takes the white space beside it along.
  const contentOf = (text) => text.replaceAll(STRAY_MARKER, "").replace(/\s/g, "");
  const texts = textOf([...PIECES, STRAY_MARKER, STRAY_MARKER]).map((text) => `Look. ${text}`);
  holds(texts, chunkSizes, finishes, uselessReplies, hosts, choices, (text, ...rest) => {
    expect(contentOf(clientText(text, ...rest))).toBe(contentOf(text));
  });
});
