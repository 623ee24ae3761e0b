import { expect, test } from "vitest";
import { scan, scanEveryWay, scanInFull } from "../support/scan.js";
import { CALL } from "./cases/prose.js";

const BARE = '{"name": "read", "arguments": {"path": "/a"}}';
const XML = "<function=read>\n<parameter=path>\n/a\n</parameter>\n</function>";
const unknown = (text) => text.replace("read", "erase");
const reasonsIn = (text, options?) =>
  scanEveryWay(text, (chunks) => scanInFull(chunks, options)).passedOver.map(({ reason, grammar, toolName }) =>
    [reason, grammar, toolName].join(" ").trim(),
  );

test.each([
  [`Reading.\n${CALL.slice(0, -18)}`, "cut-off hermes read"],
  ['Reading.\n<tool_call>{"name": "re', "cut-off hermes"],
  [`Reading.\n<tool_call>\n${XML.slice(0, -20)}`, "cut-off qwen-xml read"],
  ["Reading.\n<tool_call>\n<function=read>\n", "cut-off qwen-xml read"],
  [BARE.slice(0, -5), "cut-off bare-json read"],
  [`Reading. ${CALL.replace('"/a"', '"/a"] ]')} Done.`, "damaged hermes read"],
  ["Reading.\n<tool_call>\n<function=read>\npath: /a\n</function>\n</tool_call>", "damaged qwen-xml read"],
  ['<tool_call>{"name": "read", "arguments": {...}}</tool_call>', "damaged hermes read"],
  [BARE.replace('"/a"', '"/a"] ]'), "damaged bare-json read"],
  [`Erasing.\n${unknown(CALL)}\nDone.`, "unknown-tool hermes erase"],
  [`I will call ${unknown(XML)}`, "unknown-tool qwen-xml erase"],
  ['<invoke name="erase"><parameter name="a">b</parameter></invoke>', "unknown-tool invoke erase"],
  [unknown(BARE), "unknown-tool bare-json erase"],
  [`<think>Hm.</think>[erase(path="/a")]`, "unknown-tool pythonic erase"],
  [`Maybe.\n${unknown(CALL)}\nNo.</think>Hello.`, "drafted hermes erase"],
  [`Maybe.\n${CALL.slice(0, -18)} no.</think>Hello.`, "drafted hermes read"],
])("%j is passed over as %s", (text, reason) => {
  expect(reasonsIn(text)).toEqual([reason]);
});

test.each([
  "Wait for <tool_call> and then </tool_call>, or <function=read> or [TOOL_CALLS].",
  "<function=read> opens a call.",
  "It opens with:\n<tool_call>",
  "It starts with <function=read><parameter=path> and goes on.",
  "Wrap it as <tool_call>name</tool_call> and send it.",
  "Format:\n<tool_call>...</tool_call>",
  'Format:\n<tool_call>{"name": <function-name>, "arguments": <args>}</tool_call>',
  `\`${unknown(CALL)}\` and "${CALL.slice(0, -18)}`,
  `<think>${unknown(CALL)}</think>Hello.`,
  '<sequence>\n<invoke name="ShipOrder"/>\n</sequence>',
  '<function name="add"><param name="a">int</param></function>',
  ">>>totals\n{'a': 1}",
  '[{"name": "Ada", "arguments": {"for": 3}}]',
  '{"name": "read", "parameters": {"type": "object"}, "description": "Reads"}',
  "read(path=target) reads a file.",
  'print(end="")',
  `${BARE} is what I would send.`,
  CALL,
])("%j gives no reason", (text) => {
  expect(reasonsIn(text)).toEqual([]);
});

test("calls with no marker give a reason only when they are read", () => {
  for (const text of [unknown(BARE), BARE.slice(0, -5)]) expect(reasonsIn(text, { unmarked: false })).toEqual([]);
});

test.each([
  [`Like \`${CALL}\`.`, "quoted hermes read"],
  [`It said "run ${CALL}".`, "quoted hermes read"],
  [`<mm:think>${CALL}</mm:think>No.`, "drafted hermes read"],
  [`Try functools[${BARE}]`, "mid-line phi4-mini read"],
  [`Here: ${BARE}`, "among-text bare-json read"],
  [`${BARE} is it.`, "among-text bare-json read"],
])("%j is passed over as %s, when asked", (text, reason) => {
  expect(reasonsIn(text, { explains: true })).toEqual([reason]);
  expect(reasonsIn(text)).toEqual([]);
});

test("the number of reasons is bounded, and a call after them is still found", () => {
  const { passedOver, calls } = scanInFull([`${unknown(CALL)}\n`.repeat(500) + CALL]);
  expect(passedOver).toHaveLength(32);
  expect(calls).toMatchObject([{ toolName: "read", doubt: undefined }]);
});

test.each([
  [
    `Reading.\n${CALL}\n<tool_call>\n${XML}\n</tool_call><|im_end|>\nDone.`,
    [CALL, `<tool_call>\n${XML}\n</tool_call>`],
  ],
  [`[TOOL_CALLS][${BARE}, ${BARE}]</s>`, [`[TOOL_CALLS][${BARE}, ${BARE}]`, ""]],
  [`\n${BARE}<|eot_id|>`, [BARE]],
])("each call in %j has its markup", (text, markups) => {
  expect(scanEveryWay(text, scanInFull).calls.map(({ markup }) => markup)).toEqual(markups);
});

test("the public scanner returns only what it documents", () => {
  const { found, ...rest } = scan([CALL]);
  expect(Object.keys(found[0]).sort()).toEqual(["doubtful", "endsText", "grammar", "input", "toolName"]);
  expect(Object.keys(rest).sort()).toEqual(["calls", "debris", "error", "limit", "text", "unmarked"]);
});
