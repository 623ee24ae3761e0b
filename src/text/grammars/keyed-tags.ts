import type { Grammar, TagsBody } from "../../markup/grammar.js";
import { CALL_ID, keyValuePairs, NAME } from "../../markup/parts.js";
import { re, token } from "../../markup/patterns.js";
import { CHILD_ELEMENTS } from "./tag-parts.js";

const FUNCTION = re`<function[ ]?=[ ]?"?${CALL_ID}"?[ ]?>`;
const KEY_SIGN = /[ ]?=|[ ]name=/;
const PARAMETERS: TagsBody = {
  type: "tags",
  // A second `=` is the opener's `>`, mistyped.
  key: re`<parameter${KEY_SIGN}[ ]?"?(?<key>[^<>="\n]{1,128})"?[>=]`,
  valueEnd: token("</parameter>"),
  end: token("</function>", "</tool_call>", "</seed:tool_call>"),
};
const QWEN = {
  id: "qwen-xml",
  open: re`(?:<tool_call> )?${FUNCTION}`,
  body: { ...PARAMETERS, framed: true },
  after: token("</function>", "</tool_call>"),
};
const GLM = { id: "glm", body: keyValuePairs(), after: token("</tool_call>") };
/** What is left of `<function=read>` when a server's parser has eaten some of it. */
const FUNCTION_REMAINS = re`(?:(?:<?function)?=|<function>)?${NAME}>? (?=<)`;
/** With no opener at all, only the tags after the name show a call. */
const NO_OPENER = { open: FUNCTION_REMAINS, again: re`(?:<tool_call> )?${FUNCTION_REMAINS}`, at: "message" } as const;
const SUFFIX = /(?::\w{1,16})?/;

/** Formats with `function=` and `parameter=`, or with key and value elements. */
export const KEYED_TAGS: readonly Grammar[] = [
  {
    id: "seed-oss",
    open: re`<seed:tool_call> ${FUNCTION}`,
    again: FUNCTION,
    body: PARAMETERS,
    after: token("</seed:tool_call>"),
  },
  QWEN,
  // Words between the two outer tags. A sentence about the tag has a space after it.
  { ...QWEN, at: "line", open: re`<tool_call>[^ <\x60][^<\x60]{0,120}${FUNCTION}` },
  {
    ...QWEN,
    open: re`${QWEN.open} (?=<)`,
    body: { ...CHILD_ELEMENTS, end: PARAMETERS.end, framed: true, declared: true },
  },
  { ...GLM, open: re`<tool_call> ${CALL_ID}` },
  { ...GLM, ...NO_OPENER },
  { ...QWEN, open: re`<tool_call> ${FUNCTION_REMAINS}` },
  { ...QWEN, ...NO_OPENER },
  {
    id: "hunyuan",
    open: re`(?:<tool_calls${SUFFIX}> )?<tool_call${SUFFIX}> ${NAME} <tool_sep${SUFFIX}>`,
    body: keyValuePairs(undefined, SUFFIX),
    after: re`<\/tool_calls${SUFFIX}>`,
  },
  { id: "longcat", open: re`<longcat_tool_call> ${NAME}`, body: keyValuePairs(/longcat_/) },
];
