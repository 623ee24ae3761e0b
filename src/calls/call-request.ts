import type { ToolDefinition } from "../base/tool.js";

/** What the judge must know of the request and the response that a call came in. */
export interface CallRequest {
  /** The tools that the model was offered. */
  readonly tools: readonly ToolDefinition[];
  /** Selects the model's profile. */
  readonly modelId?: string;
  /** The response ended early, as at a token limit. Blank or unterminated input is then never taken as complete. */
  readonly cutOff?: boolean;
  /** The client rejects `5000.0` even where the schema says `number`, so it is written `5000` there too. */
  readonly wholeNumbers?: boolean;
  /** @internal `tools`, and with no schema those that ran earlier in the conversation and have been switched off. */
  readonly knownTools?: () => readonly ToolDefinition[];
  /** @internal The tool's validator has rejected the call, so it is asked why even if the JSON Schema finds no fault. */
  readonly failedValidation?: boolean;
}
