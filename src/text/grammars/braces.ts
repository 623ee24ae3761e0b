import type { Body, Grammar } from "../../markup/grammar.js";
import { CALL_ID, GEMMA_QUOTE, NAME } from "../../markup/parts.js";
import { re, token } from "../../markup/patterns.js";

const GEMMA = {
  id: "gemma4",
  body: { type: "braces", delimiter: GEMMA_QUOTE } satisfies Body,
  after: token("<tool_call|>", "<|tool_call|>", "</call>", "<|tool_response>"),
};
const GEMMA_CALL = re`call:${NAME}(?=[{(])`;

/** Formats with bare keys in braces. */
export const BRACES: readonly Grammar[] = [
  // `<|tool_call|>` may close one call or open the next, so the next may have lost its opener.
  { ...GEMMA, open: re`(?:<\|tool_call\|?>|<call>) (?:call:[ ]?)?${CALL_ID}[ ]?(?=[{(])`, again: GEMMA_CALL },
  { ...GEMMA, open: re`(?:call:)?${NAME}(?=[{(])`, at: "message" },
  {
    id: "functiongemma",
    open: re`<start_function_call> call:[ ]?${CALL_ID}[ ]?(?=\{)`,
    body: { type: "braces", delimiter: "<escape>" },
    after: token("<end_function_call>", "<start_function_response>"),
  },
  {
    id: "default-api",
    open: re`(?:<(?:[^\s<>:]{1,24}:)?|call:|declaration:)?default_api:${NAME}(?=\{)`,
    body: { type: "braces" },
    after: /\/?>/,
  },
];
