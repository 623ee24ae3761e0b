import type { ToolDefinition } from "../base/tool.js";
import type { Step } from "./history/past.js";

/** What a host asked the model for. */
export interface TurnRequest {
  readonly modelId: string;
  readonly provider?: string | undefined;
  /** With their own schemas, not the copies that the model saw. */
  readonly tools: readonly ToolDefinition[];
  /** Absent when the model may call any tool, or none. */
  readonly toolChoice?: "none" | "required" | { readonly toolName: string } | undefined;
  /** Present when the answer must be JSON. */
  readonly jsonAnswer?: { readonly schema?: unknown } | undefined;
  readonly maxOutputTokens?: number | undefined;
  /** The conversation's earlier calls. It is asked for only when they matter. */
  readonly steps?: (() => readonly Step[]) | undefined;
}

export function demandsCall({ toolChoice, tools }: TurnRequest): boolean {
  return toolChoice !== undefined && toolChoice !== "none" && tools.length > 0;
}

export function allowsCalls({ toolChoice, tools }: TurnRequest): boolean {
  return toolChoice !== "none" && tools.length > 0;
}
