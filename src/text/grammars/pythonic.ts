import type { Body, Grammar } from "../../markup/grammar.js";
import { NAME } from "../../markup/parts.js";
import { re, token } from "../../markup/patterns.js";

const body: Body = { type: "python" };
const BUILT_IN_TOOL = re`<\|python_tag\|>${NAME}\.call`;

/** Formats that write a call as source code. */
export const PYTHONIC: readonly Grammar[] = [
  { id: "llama", open: re`${BUILT_IN_TOOL}(?=\()`, body: { type: "braces" } },
  // The template of Llama 3.1's built-in tools doesn't escape quotes.
  {
    id: "llama",
    open: re`${BUILT_IN_TOOL}\(`,
    body: { type: "tags", key: /(?:, ?)?(?<key>\w{1,64})="/, valueEnd: /"/, end: /\)/ },
  },
  { id: "llama", open: token("<|python_tag|>", "<|python_start|>"), body, after: token("<|python_end|>") },
  { id: "hermes", open: token("<tool_call>"), body, after: token("</tool_call>") },
  { id: "lfm2", open: token("<|tool_call_start|>"), body, after: token("<|tool_call_end|>") },
  { id: "olmo", open: token("<function_calls>"), body, after: token("</function_calls>") },
  { id: "minimax-text", open: token("<function_call>"), body, after: token("</function_call>") },
  { id: "tool-code", open: /```tool_code[ ]{0,8}\r?\n/, at: "line", fenced: true, body },
  { id: "pythonic", open: /(?=[^\s{<])/, at: "message", body, after: token("<|tool_call_end|>") },
];
