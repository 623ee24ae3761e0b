// The parts of pi's extension interface that we use. They are declared here so that pi is not a dependency.
import type { ToolDefinition } from "../../base/tool.js";

export interface TextBlock {
  readonly type: "text";
  readonly text: string;
}

export interface CallBlock {
  readonly type: "toolCall";
  readonly id: string;
  readonly name: string;
  readonly arguments: Record<string, unknown>;
  /** pi fails a call that has this, and doesn't run it. */
  readonly argumentsError?: string;
}

export type Block = TextBlock | CallBlock | { readonly type: "thinking"; readonly thinking: string };

export interface AssistantMessage {
  readonly role: "assistant";
  readonly model: string;
  readonly provider?: string;
  readonly responseId?: string;
  readonly usage?: { readonly input?: number; readonly output?: number };
  readonly content: readonly Block[];
  readonly stopReason: string;
  readonly errorMessage?: string | undefined;
}

export type InputBlock = TextBlock | { readonly type: "image" };

export interface UserMessage {
  readonly role: "user";
  readonly content: string | readonly InputBlock[];
  readonly timestamp?: number | undefined;
}

export interface ResultMessage {
  readonly role: "toolResult";
  readonly toolCallId: string;
  readonly toolName?: string | undefined;
  readonly timestamp?: number;
  readonly content: readonly InputBlock[];
  readonly isError: boolean;
  /** Ours: the call's `RepairRecord`, which pi stores with the session. */
  readonly toolRepair?: unknown;
}

export interface Tool {
  readonly name: string;
  readonly parameters: unknown;
  readonly annotations?: ToolDefinition["annotations"];
}

export type Message =
  AssistantMessage | ResultMessage | { readonly role: "system"; readonly toolsAdded?: readonly Tool[] } | UserMessage;

export interface StreamEvent {
  readonly type: string;
  readonly contentIndex: number;
  readonly delta?: string;
  readonly toolCall?: CallBlock;
}

export interface SessionEntry {
  readonly customType?: string;
  readonly data?: unknown;
  readonly message?: Message;
}

export interface Context {
  readonly hasUI: boolean;
  readonly model?: { readonly id: string; readonly maxTokens?: number } | undefined;
  readonly sessionManager: { getEntries(): readonly SessionEntry[] };
  readonly ui: {
    notify(message: string, level: "info" | "warning" | "error"): void;
    select(title: string, choices: string[]): Promise<string | undefined>;
  };
}

export interface Theme {
  fg(color: "accent" | "warning" | "dim", text: string): string;
}

export interface Component {
  render(width: number): string[];
  invalidate(): void;
}

export interface SlashCommand {
  readonly description: string;
  handler(args: string, context: Context): Promise<void>;
}

export interface Events {
  session_start: object;
  agent_start: object;
  context_with_system: { readonly messages: readonly Message[] };
  message_update: { readonly assistantMessageEvent: StreamEvent };
  message_end: { readonly message: Message };
  turn_end: { readonly messageEntryId: string; readonly entries: readonly unknown[] };
}

export interface Pi {
  on<Name extends keyof Events>(name: Name, handler: (event: Events[Name], context: Context) => unknown): unknown;
  getAllTools(): readonly Tool[];
  getActiveTools(): readonly string[];
  appendEntry(customType: string, data: unknown): void;
  registerCommand(name: string, command: SlashCommand): void;
  registerEntryRenderer(
    customType: string,
    render: (entry: SessionEntry, view: { readonly expanded: boolean }, theme: Theme) => Component | undefined,
  ): void;
}
