import fc from "fast-check";
import { expect, test } from "vitest";
import { MARKED, UNMARKED } from "../leaks/cases/calls.js";
import { DOUBTFUL, UNTOUCHED } from "../leaks/cases/prose.js";
import { scan, scanInFull } from "../support/scan.js";
import { chunked, chunkSizes, holds, textOf } from "./support.js";

const json = (content) => JSON.stringify({ path: "/a", content });
const envelope = (content) => `{"name": "write", "arguments": ${json(content)}}`;
const python = (content) =>
  `write(path="/a", content='${JSON.stringify(content).slice(1, -1).replaceAll("'", "\\'")}')`;
/** Raw values, each between `before(key)` and `after(key)`. */
const raw = (open, before, after, close) => (content) =>
  `${open}${Object.entries({ path: "/a", content })
    .map(([key, value]) => before(key) + value + after(key))
    .join("")}${close}`;
const M3 = "]<]minimax[>[";

const WRITERS = [
  envelope,
  (content) => `<tool_call>\n${envelope(content)}\n</tool_call>`,
  (content) => `[TOOL_CALLS][${envelope(content)}]`,
  (content) => `<|tools_prefix|>[{"write": ${json(content)}}]<|tools_suffix|>`,
  (content) => `<|tool_call_begin|>functions.write:0<|tool_call_argument_begin|>${json(content)}<|tool_call_end|>`,
  (content) =>
    `<｜tool▁call▁begin｜>function<｜tool▁sep｜>write\n\`\`\`json\n${json(content)}\n\`\`\`<｜tool▁call▁end｜>`,
  (content) => `<|channel|>commentary to=functions.write <|constrain|>json<|message|>${json(content)}<|call|>`,
  (content) => `write\n${json(content)}`,
  (content) => `[${python(content)}]`,
  (content) => `<function_calls>${python(content)}</function_calls>`,
  (content) => `\`\`\`tool_code\n${python(content)}\n\`\`\``,
  (content) => `<function_call>\`\`\`typescript\nfunctions.write(${json(content)})\n\`\`\``,
  raw(
    '<｜DSML｜invoke name="write">',
    (key) => `<｜DSML｜parameter name="${key}" string="true">`,
    () => "</｜DSML｜parameter>\n",
    "</｜DSML｜invoke>",
  ),
  raw(
    '<invoke name="write">',
    (key) => `<parameter name="${key}">`,
    () => "</parameter>",
    "</invoke>",
  ),
  raw(
    '<invoke name="write">',
    (key) => `<${key}>`,
    (key) => `</${key}>`,
    "</invoke>",
  ),
  raw(
    '<xai:function_call name="write">',
    (key) => `<parameter name="${key}">`,
    () => "</parameter>",
    "</xai:function_call>",
  ),
  raw(
    '<function name="write">',
    (key) => `<param name="${key}"><![CDATA[`,
    () => "]]></param>",
    "</function>",
  ),
  raw(
    "<tool_call>\n<function=write>\n",
    (key) => `<parameter=${key}>\n`,
    () => "\n</parameter>\n",
    "</function>\n</tool_call>",
  ),
  raw(
    "<seed:tool_call><function=write>",
    (key) => `<parameter=${key}>`,
    () => "</parameter>",
    "</function></seed:tool_call>",
  ),
  raw(
    "<tool_call>write",
    (key) => `<arg_key>${key}</arg_key><arg_value>`,
    () => "</arg_value>",
    "</tool_call>",
  ),
  raw(
    '<|open|>call tool="write"<|sep|>',
    (key) => `<|open|>argument key="${key}" type="string"<|sep|>`,
    () => "<|close|>argument<|sep|>",
    "<|close|>call<|sep|>",
  ),
  raw(
    `${M3}<invoke name="write">`,
    (key) => `${M3}<${key}>`,
    (key) => `${M3}</${key}>`,
    `${M3}</invoke>`,
  ),
  raw(
    "<|tool_call>call:write{",
    (key) => `${key === "path" ? "" : ","}${key}:<|"|>`,
    () => '<|"|>',
    "}<tool_call|>",
  ),
  raw(
    "<start_function_call>call:write{",
    (key) => `${key === "path" ? "" : ","}${key}:<escape>`,
    () => "<escape>",
    "}<end_function_call>",
  ),
];

const TOKEN = /<[^<>]{1,40}>|\]\]>|\]<\]minimax\[>\[|```\w*|\[TOOL_CALLS\]/g;
/** A writer, and content that is made of that writer's own tokens, a whole call among them. */
const written = fc.constantFrom(...WRITERS).chain((write) => {
  const tokens = write("").match(TOKEN) ?? [];
  const closers = write("\0").split(/\0|\\u0000/)[1];
  // Raw values have no escapes. One that closes itself and ends by opening another is the very text of two values.
  const [closer] = closers.match(/<\/[^<>]+>/) ?? [];
  const isTwoValues = (content) =>
    closer && content.includes(closer) && /^<(?:[^/]|\/\w*key)/.test(content.match(/<[^<>]+>/g).at(-1));
  const hostile = textOf([...tokens, ...tokens, closers, write("x")]).filter((content) => !isTwoValues(content));
  return fc.tuple(fc.constant(write), fc.oneof(textOf(), hostile));
});

const inputsOf = ({ found }) =>
  found.filter((call) => !call.doubtful).map(({ toolName, input }) => [toolName, JSON.parse(input)]);

test("a call in any grammar, with any content, comes back exactly or not at all", () => {
  const seen = { exact: 0, all: 0 };
  holds(written, chunkSizes, ([write, content], sizes) => {
    const calls = inputsOf(scan(chunked(write(content), sizes)));
    seen.all++;
    if (calls.length === 0) return;
    seen.exact++;
    expect(calls).toEqual([["write", { path: "/a", content }]]);
  });
  expect(seen.exact / seen.all).toBeGreaterThan(0.8);
});

test("a call cut off inside its arguments is never found", () => {
  holds(fc.constantFrom(...WRITERS), textOf(), fc.nat(), (write, content, cut) => {
    const text = write(`${content}END`);
    const start = text.slice(0, cut % (text.indexOf("END") + 4));
    expect(scan([start]).found).toEqual([]);
  });
});

const SAMPLES = [...Object.values(MARKED), ...Object.values(UNMARKED), UNTOUCHED, DOUBTFUL]
  .flat()
  .map((row) => [row].flat()[0]);
const sample = fc.constantFrom(...SAMPLES);
const fragment = fc
  .tuple(sample, fc.nat(150), fc.nat(150))
  .map(([text, start, length]) => text.slice(start % 2 ? 0 : start).slice(0, length));

test("any chunking gives the same text and calls, and text with no call comes through byte for byte", () => {
  const message = fc
    .array(fc.oneof(sample, fragment, textOf(["```", "> ", "\n\n", "    "], 3)), { maxLength: 5 })
    .map((parts) => parts.join(""));
  holds(message, chunkSizes, (text, sizes) => {
    const whole = scan([text]);
    expect(scan(chunked(text, sizes))).toEqual(whole);
    expect(whole.error).toBeUndefined();
    expect(scanInFull(chunked(text, sizes))).toEqual(scanInFull([text]));
    if (whole.found.length === 0 && !whole.debris) expect(whole.text).toBe(text);
  });
});
