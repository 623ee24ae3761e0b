import type { ToolDefinition } from "../base/tool.js";
import type { Step } from "./history/past.js";

export interface PromptedTry {
  /** The model may give its answer as `{"answer": …}`. */
  readonly isSecondTry: boolean;
  /** Only this conversation's own calls will show that it is in this form. */
  readonly holdsForConversation: boolean;
  /** What the model was shown, with the tools. */
  readonly messages: readonly unknown[];
}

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
  /** The server was not told the tool choice, so a call that it rules out must be stopped here. */
  readonly keepsChoice?: boolean | undefined;
  /** Present when the tools stood in the prompt. */
  readonly prompted?: PromptedTry | undefined;
  /** The conversation's earlier calls. It is asked for only when they matter. */
  readonly steps?: (() => readonly Step[]) | undefined;
}

export function demandsCall({ toolChoice, tools }: TurnRequest): boolean {
  return toolChoice !== undefined && toolChoice !== "none" && tools.length > 0;
}

export function allowsCalls({ toolChoice, tools }: TurnRequest): boolean {
  return toolChoice !== "none" && tools.length > 0;
}

/** The names of the tools that this step may call. Under a named choice that may be one that the server runs. */
export function allowedTools({ toolChoice, tools }: TurnRequest): Set<string> {
  if (typeof toolChoice === "object") return new Set([toolChoice.toolName]);
  const callable = toolChoice === "none" ? [] : tools.filter(({ inputSchema }) => inputSchema !== undefined);
  return new Set(callable.map(({ name }) => name));
}
