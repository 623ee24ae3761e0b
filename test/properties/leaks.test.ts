import fc from "fast-check";
import { expect, test } from "vitest";
import { scan, scanAndHold, scanInFull } from "../support/scan.js";
import { MARKED, UNMARKED } from "../text/cases/calls.js";
import { DOUBTFUL, UNTOUCHED } from "../text/cases/prose.js";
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
const endOf = (write) => write("\0").split(/\0|\\u0000/)[1];

/** A writer, and content that is made of that writer's own tokens, a whole call among them. */
const written = fc.constantFrom(...WRITERS).chain((write) => {
  const tokens = write("").match(TOKEN) ?? [];
  const hostile = textOf([...tokens, ...tokens, endOf(write), write("x")]);
  return fc.tuple(fc.constant(write), fc.oneof(textOf(), hostile));
});

/** Raw values have no escapes. One that holds its own closer and then an opener is also the text of two values or calls. */
function readsAsTwo(write, content) {
  const [start, end] = write("\0").split("\0");
  if (end === undefined) return false;
  const [closer] = end.match(/<[^<>]+>/);
  const openers = start.match(/<[^<>/]+>/g);
  const at = content.indexOf(closer);
  return at >= 0 && openers.some((opener) => content.includes(opener, at + closer.length));
}

const inputsOf = ({ found }) =>
  found.filter((call) => !call.doubtful).map(({ toolName, input }) => [toolName, JSON.parse(input)]);

test("a call in any grammar comes back exactly or not at all, unless its text is also that of other whole calls", () => {
  const seen = { exact: 0, all: 0 };
  holds(written, chunkSizes, ([write, content], sizes) => {
    const result = scan(chunked(write(content), sizes));
    const calls = inputsOf(result);
    seen.all++;
    if (calls.length === 0) return;
    if (calls[0][1].content !== content && readsAsTwo(write, content)) {
      // The other reading must account for the last closer too, if only as part of a call to an unknown tool.
      const { passedOver } = scanInFull([write(content)], { explains: true });
      if (passedOver.at(-1)?.reason !== "unknown-tool") expect(result.text).not.toContain(endOf(write).trim());
      return;
    }
    seen.exact++;
    expect(calls).toEqual([["write", { path: "/a", content }]]);
  });
  expect(seen.exact / seen.all).toBeGreaterThan(0.75);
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

const message = fc
  .array(fc.oneof(sample, fragment, textOf(["```", "> ", "\n\n", "    "], 3)), { maxLength: 5 })
  .map((parts) => parts.join(""));

test("what is shown and what is held make up the reply as it was written, less stray markers, at any chunking", () => {
  holds(message, chunkSizes, (text, sizes) => {
    const whole = scanAndHold([text]);
    expect(scanAndHold(chunked(text, sizes))).toEqual(whole);
    expect(whole.error).toBeUndefined();
    if (!whole.debris) expect(whole.shown + whole.held).toBe(text);
  });
});

test("any chunking gives the same text and calls, and text with no call comes through byte for byte", () => {
  holds(message, chunkSizes, (text, sizes) => {
    const whole = scan([text]);
    expect(scan(chunked(text, sizes))).toEqual(whole);
    expect(whole.error).toBeUndefined();
    expect(scanInFull(chunked(text, sizes))).toEqual(scanInFull([text]));
    if (whole.found.length === 0 && !whole.debris) expect(whole.text).toBe(text);
  });
});
