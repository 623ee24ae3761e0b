/** A tool that the model was offered. */
export interface ToolDefinition {
  readonly name: string;
  /** The group that the tool is offered in. Its `name` is then `NAMESPACE__TOOL`. */
  readonly namespace?: string | undefined;
  /** The tool takes one text and no JSON. In a call's arguments, that text stands alone under this key. */
  readonly textKey?: string | undefined;
  /** A JSON Schema. A tool without one is only ever matched by its exact name, and is never repaired. */
  readonly inputSchema?: unknown;
  /** The host's own hints about what the tool does, as MCP writes them. */
  readonly annotations?: { readonly readOnlyHint?: boolean; readonly destructiveHint?: boolean } | undefined;
  /** What the tool does. It overrides `toolEffects`, the hints and the name. */
  readonly effect?: ToolEffect | undefined;
  /** @internal The server was sent a looser schema, so calls are held to this one as under `strict`. */
  readonly isStrict?: boolean | undefined;
  /** @internal The name under which the server was offered the tool, where that is not its own. */
  readonly sentAs?: string | undefined;
  /** @internal It stands for the schema of a JSON answer, and nothing runs. */
  readonly isAnswer?: boolean | undefined;
}

/** The name that the model knows a tool by. */
export function offeredName({ name, sentAs }: ToolDefinition): string {
  return sentAs ?? name;
}

/** What running a tool does, which decides how much a repair may lose. */
export type ToolEffect = "read" | "write" | "destroy";

export interface ToolCall {
  readonly toolName: string;
  /** The arguments, as text. */
  readonly input: string;
}
