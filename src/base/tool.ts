/** A tool that the model was offered. */
export interface ToolDefinition {
  readonly name: string;
  /** A JSON Schema. A tool without one is only ever matched by its exact name, and is never repaired. */
  readonly inputSchema?: unknown;
}

export interface ToolCall {
  readonly toolName: string;
  /** The arguments, as text. */
  readonly input: string;
}
