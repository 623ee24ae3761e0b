import { hasQuirk } from "../../base/profiles.js";
import type { ToolDefinition } from "../../base/tool.js";
import type { Settings } from "../options.js";

/** What a host asked the model for. */
export interface TurnRequest {
  readonly modelId: string;
  /** With their own schemas, not the copies that the model saw. */
  readonly tools: readonly ToolDefinition[];
  /** Absent when the model may call any tool. */
  readonly toolChoice?: "none" | { readonly toolName: string } | undefined;
  /** The text is structured output, and is never scanned. */
  readonly jsonResponse?: boolean;
  /** The host itself reads blank arguments as `{}`, so they are no fault. */
  readonly acceptsBlankInput?: boolean;
}

/** How a response ended. `cut` is a token limit, a filter, an error, or no end at all. */
export type Finish = "stop" | "tool-calls" | "cut" | "other";

/** Whether the model's profile calls for schemas to be rewritten. */
export function rewritesSchemas({ observe, repair }: Settings, modelId: string): boolean {
  return !observe && hasQuirk(repair.profiles, modelId, "anchors");
}
