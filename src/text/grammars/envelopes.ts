import type { Body, Grammar } from "../../markup/grammar.js";
import { NAME } from "../../markup/parts.js";
import { re, token } from "../../markup/patterns.js";

const body: Body = { type: "envelope" };
// For openers that also occur in ordinary text.
const strict: Body = { type: "envelope", strict: true };

/** Formats in which name and arguments share one JSON object. */
export const ENVELOPES: readonly Grammar[] = [
  { id: "hermes", open: token("<tool_call>"), body, after: token("</tool_call>") },
  { id: "hermes", open: token("<tools>"), body: strict, after: token("</tools>", "</tool_call>") },
  { id: "hermes", open: token("<tool>"), body: strict, after: token("</tool>") },
  { id: "tool-use", open: /<tool[-_]use>/, body, after: /<\/tool[-_]use>/ },
  { id: "granite", open: re`<\|tool_call\|> (?=\[)`, body, after: token("<|/tool_call|>") },
  { id: "granite", open: re`<function_call> (?=[{[])`, body, after: token("</function_call>") },
  { id: "mistral", open: token("[TOOL_CALLS]"), body },
  { id: "llama", open: token("<|python_tag|>"), body },
  { id: "phi4-mini", open: token("<|tool_call|>"), body, after: token("<|/tool_call|>") },
  { id: "phi4-mini", open: /functools ?(?=\[)/, body: strict },
  { id: "cohere", open: token("<|START_ACTION|>"), body, after: token("<|END_ACTION|>") },
  { id: "cohere", open: /Action:\s{0,8}(?=`)/, at: "line", body: strict },
  // Hunyuan A13B writes the same.
  { id: "jamba", open: re`<tool_calls> (?=\[)`, body, after: token("</tool_calls>") },
  { id: "minimax-m1", open: token("<tool_calls>"), body, after: token("</tool_calls>") },
  { id: "longcat", open: token("<longcat_tool_call>"), body, after: token("</longcat_tool_call>") },
  { id: "internlm", open: re`<\|action_start\|> <\|plugin\|>`, body, after: token("<|action_end|>") },
  { id: "nemotron", open: token("<TOOLCALL>"), body, after: token("</TOOLCALL>") },
  {
    id: "apertus",
    open: token("<|tools_prefix|>"),
    body: { type: "envelope", nameIsKey: true },
    after: token("<|tools_suffix|>"),
  },
  {
    id: "inkling",
    open: re`(?:<\|message_model\|>${NAME}?)?<\|content_invoke_tool_json\|>`,
    body,
    after: token("<|end_message|>", "<|content_model_end_sampling|>"),
  },
  {
    id: "gigachat",
    open: re`(?:<\|message_sep\|> )?function[ ]call<\|role_sep\|>`,
    body,
    after: token("<|message_sep|>"),
  },
  { id: "gigachat", open: token("<|function_call|>"), body, after: token("<|message_sep|>") },
  { id: "lfm2", open: re`<\|tool_call_start\|> (?=[{[])`, body, after: token("<|tool_call_end|>") },
  { id: "olmo", open: re`<function_calls> (?=[{[])`, body, after: token("</function_calls>") },
  { id: "dots", open: token("<dots_function_call>"), body, after: token("</dots_function_call>") },
  {
    id: "bare-json",
    open: /(?=[{[])/,
    // Only the first call's opener may have been lost.
    again: re`(?:<tool_call> )?(?=[{[])`,
    at: "message",
    body: strict,
    after: token("</tool_call>"),
  },
];
