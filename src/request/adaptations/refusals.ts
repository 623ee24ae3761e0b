// Which words of a server lead to which adaptation. A new server is one row.
import { SCHEMA_REFUSALS } from "../schemas/index.js";
import type { AdaptationName } from "./index.js";

export interface Refusal {
  /** Tested against each thing that the server said, with any gateway's wrapping taken off. */
  readonly says: RegExp;
  /** What to try, mildest first. */
  readonly adaptations: readonly AdaptationName[];
}

const row = (says: RegExp, ...adaptations: AdaptationName[]): Refusal => ({ says, adaptations });

export const REFUSALS: readonly Refusal[] = [
  // No tools: Ollama, vLLM, llama.cpp, OpenRouter and Gemma on the Gemini API
  row(/does not support tools\b/, "prompted"),
  row(/requires (?:--enable-auto-tool-choice|--tool-call-parser)/, "prompted"),
  row(/tools param requires --jinja|Unsupported param: tools\b/, "prompted"),
  row(/No endpoints found that support tool use/, "prompted"),
  row(/Function calling is not enabled for/, "prompted"),

  // A forced tool choice: DeepSeek, DashScope, Moonshot, Claude, LM Studio, OpenAI and OpenRouter
  row(/does not support this tool_choice|tool_choice parameter does not support being set/, "tool-choice"),
  row(/tool_choice \S{1,16} is incompatible with thinking|when tool_choice forces tool use/, "tool-choice"),
  row(/Invalid tool_choice type|Tool choices other than 'auto' are not supported/, "tool-choice"),
  row(/No endpoints found that support the provided 'tool_choice'/, "tool-choice"),

  // A tool's name: OpenAI, DeepSeek, Anthropic, Mistral, Moonshot and Gemini
  row(/\.name'?: string (?:does not match pattern|too long|should match pattern|should have at most)/i, "tool-names"),
  row(/Function name was .{0,999} but must be|function name is invalid|Invalid function name/s, "tool-names"),

  // Another provider's call ids: Anthropic, OpenAI and Mistral
  row(/(?:\.id|_id)'?: string (?:does not match pattern|too long|should match pattern)/i, "call-ids"),
  row(/Tool call id was .{0,999} but must be/s, "short-call-ids"),

  // The rest of the history: Mistral, Qwen's template, DeepSeek, Kimi, Gemini 3 and SGLang
  row(/Unexpected role 'user' after role 'tool'/, "reply-after-results"),
  row(/System message must be at the beginning|Unexpected role 'system' after role/, "system-first"),
  row(/in the thinking mode must be passed back|reasoning_content is missing/, "blank-reasoning"),
  row(/missing a thought_signature/, "placeholder-signature"),
  row(/content\.str\W{1,8}Input should be a valid string/, "empty-content"),

  ...SCHEMA_REFUSALS,
];

export function refusalsIn(said: readonly string[]): Refusal[] {
  // A gateway may quote a body in a form that we can't unwrap, such as Python's, with its quotes still escaped.
  const plain = said.map((words) => words.replace(/\\{1,4}(?=["'])/g, ""));
  return REFUSALS.filter(({ says }) => plain.some((words) => says.test(words)));
}
