import type { Body, Grammar } from "../../markup/grammar.js";
import { CALL_ID, NAME, NAME_CHARACTER } from "../../markup/parts.js";
import { re, token } from "../../markup/patterns.js";

const body: Body = { type: "json" };

const KIMI_HEADER = re`(?:<\|tool_calls?_section_begin\|> )?<\|tool_call_begin\|> ${CALL_ID}(?: <\|tool_call_argument_begin\|>)?`;
const KIMI = { id: "kimi", after: /<\|tool_call(?:s?_section)?_end\|>/ };

const DEEPSEEK_START = re`(?:<[｜|]tool▁calls▁begin[｜|]> )?<[｜|]tool▁call▁begin[｜|]>`;
const DEEPSEEK_SEPARATOR = re` <[｜|]tool▁sep[｜|]> `;

// Llama writes `<function=read>`, and also `<function=read=`, `<function/read `, `<function=read(` and their like.
const FUNCTION_START = re`(?:<tool_call> |<\|python_tag\|>)?<function[=/>(][ ]?"?`;
const AFTER_NAME = /[ "=>,:)]{0,3}(?:\[\] ?)?[([]?/;
const FUNCTION_END = /[)\]>;]{0,2}\s{0,4}<\/?function>|<\/tool_call>/;

const END_OF_NAME = new RegExp(`(?!${NAME_CHARACTER.source})`);
const CHANNEL = /commentary|analysis/;
const HARMONY_START = /(?:<\|start\|>)?(?:assistant ?)?/;
const RECIPIENTS = [
  re`(?:<\|channel\|>)?(?:${CHANNEL}[ ]?)?to=(?<name>functions\.${NAME_CHARACTER}{1,128})`,
  // Only the channel's token vouches for a recipient that lacks its namespace.
  re`<\|channel\|>${CHANNEL}[ ]to=${NAME}`,
];
const HARMONY_WORD = re`<\|(?:channel|constrain|message)\|>|${CHANNEL}|json|code`;

/** Formats with the name in a header and the arguments as JSON. */
export const NAMED_JSON: readonly Grammar[] = [
  { ...KIMI, open: KIMI_HEADER, body },
  { ...KIMI, open: re`${KIMI_HEADER} <\|tool_call_end\|>`, body: { type: "none" } },
  {
    id: "deepseek-v3",
    // V3 has the name after the separator, and V3.1 before it.
    open: re`${DEEPSEEK_START} (?:function${DEEPSEEK_SEPARATOR})?${CALL_ID}${DEEPSEEK_SEPARATOR}?`,
    body,
    after: /<[｜|]tool▁calls?▁end[｜|]>/,
  },
  ...RECIPIENTS.map((recipient) => ({
    id: "harmony",
    open: re`${HARMONY_START}${recipient}${END_OF_NAME}(?:\s{0,4}${HARMONY_WORD}){0,8}`,
    body,
    after: token("<|call|>"),
  })),
  { id: "mistral", open: re`\[TOOL_CALLS\] ${NAME}(?:[ ]?\[CALL_ID\]\w{1,32})?(?:[ ]?\[ARGS\])?`, body },
  { id: "llama", open: re`${FUNCTION_START}${CALL_ID}${AFTER_NAME} (?=[{\x60])`, body, after: FUNCTION_END },
  {
    id: "solar",
    open: re`(?:<\|tool_calls\|>)?<\|tool_call:begin\|>[\w-]{0,64}<\|tool_call:name\|>${NAME}<\|tool_call:args\|>`,
    body,
    after: token("<|tool_call:end|>", "<|calls|>"),
  },
  { id: "glm", open: re`<tool_call> ${CALL_ID} (?=\{)`, body, after: token("</tool_call>") },
  { id: "functionary", open: re`>>>${NAME}\r?\n(?=\{)`, body },
  // Functionary's first `>>>` is in the prompt, so its first call looks the same.
  {
    id: "glm4",
    open: re`${NAME}\r?\n(?=\{)`,
    again: re`(?:>>>)?${NAME}\r?\n(?=\{)`,
    at: "message",
    body,
    after: token("<|observation|>"),
  },
  { id: "mistral", open: re`${NAME}(?:\[ARGS\])?(?=\{)`, at: "message", body, after: FUNCTION_END },
  // The server ate the start of the tag.
  { id: "llama", open: re`(?:function=)?${NAME}>(?=\{)`, at: "message", body, after: FUNCTION_END },
];
