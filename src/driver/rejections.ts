import { failedGeneration, serverWords } from "../request/server-words.js";
import type { FinishPart } from "./parts.js";

/** A server refused what its own model wrote. */
export interface Rejection {
  readonly of: "call" | "answer";
  /** What the model wrote, if the server gave it back. */
  readonly text: string | undefined;
  /** `text` is only the end of what the model wrote. */
  readonly isPartial?: boolean;
  /** The server checked it against the schema. If we find no fault in it, the server saw one that we can't. */
  readonly brokeSchema: boolean;
  /** All that the server said. It may quote values. */
  readonly words: readonly string[];
}

interface RejectionSignal {
  /** Tested against each code, message and finish reason. A group named `text` is what the model wrote. */
  readonly says: RegExp;
  /** For words that another server uses of something else: what the server must say as well. */
  readonly also?: RegExp;
  readonly of?: "answer";
}

/** A new server is one row. */
export const SIGNALS: readonly RejectionSignal[] = [
  // Groq. Some gateways keep its message and drop its code.
  { says: /^(?:json_validate_failed$|Failed to (?:generate|validate) JSON\.)/, of: "answer" },
  { says: /^(?:tool_use_failed|output_parse_failed)$/ },
  { says: /^(?:Failed to call a function\.|Tool call validation failed:|Parsing failed\. The model generated)/i },
  { says: /^Tool choice is (?:none, but model called|required, but model did not call) a tool/i },
  // llama.cpp says the same of a call in the history, as a server error.
  { says: /^Failed to parse tool call arguments as JSON\.?$/, also: /^(?:groq|invalid_request_error)$/i },
  // Ollama. For gpt-oss it quotes the arguments without the tool's name, which are no call.
  { says: /error parsing tool call: raw=/ },
  { says: /XML syntax error on line \d|failed to parse XML|expected element type <function>/ },
  { says: /^(?:failed to parse JSON:|tool ['"].{0,200}['"] not found)/ },
  { says: /mismatched arg_key|incomplete GLM tool call|returned invalid tool call arguments/ },
  // llama.cpp and LM Studio
  { says: /Failed to parse input at pos \d+(?:: ?(?<text>.*))?/s },
  { says: /output that does not match the expected [\w -]{1,40} format/ },
  { says: /Invalid diff: now finding less tool calls/ },
  // vLLM, for gpt-oss
  { says: /unexpected tokens remaining in message header|while expecting start token/ },
  // Cerebras
  { says: /^(?:parser_error$|Failed to generate tool_calls)/ },
  // Bedrock
  { says: /Model produced invalid sequence as part of ToolUse|^malformed_tool_use$/ },
  // Gemini, also behind chat completions
  { says: /^Malformed function call: ?(?<text>.*)/s },
  { says: /\b(?:MALFORMED_FUNCTION_CALL|UNEXPECTED_TOOL_CALL)$/i },
];

/** llama.cpp quotes from where its parser stopped. */
const QUOTES_THE_END = /Failed to parse input at pos [1-9]/;
const BROKE_SCHEMA = /(?:did|does) not match (?:the expected )?schema/i;
/** How provider packages report a stream that closed with no finish reason. */
const NO_REASON = /^(?:|other|unknown)$/;
const NO_REASON_ERROR = /ended without (?:a )?finish.reason/i;

/** Recognises a rejection by what the server said: errors in any wrapping, and finish reasons. */
export function rejectionIn(...said: unknown[]): Rejection | undefined {
  const words = serverWords(...said);
  const isSaid = (pattern: RegExp): boolean => words.some((one) => pattern.test(one));
  for (const { says, also, of = "call" } of SIGNALS) {
    const match = words.map((one) => says.exec(one)).find(Boolean);
    if (!match || (also && !isSaid(also))) continue;
    const text = failedGeneration(...said) ?? match.groups?.text;
    return { of, text, isPartial: isSaid(QUOTES_THE_END), brokeSchema: isSaid(BROKE_SCHEMA), words };
  }
  return undefined;
}

/**
 * For a response that has brought nothing but reasoning. Once output has gone out, Ollama's way to reject a call is
 * to close the stream with no error and no reason.
 */
export function silentRejection({ reason, failure, thrown }: FinishPart): Rejection | undefined {
  const isSilent = failure
    ? serverWords(failure.error).some((one) => NO_REASON_ERROR.test(one))
    : NO_REASON.test(reason);
  return isSilent && !thrown ? { of: "call", text: undefined, brokeSchema: false, words: [] } : undefined;
}
