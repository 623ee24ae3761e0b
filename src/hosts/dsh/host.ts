// The parts of DeepSeek Harness that we use. They are declared here so that it is not a dependency.

export interface DshCallBlock {
  readonly type: "tool-call";
  readonly id: string;
  readonly name: string;
  readonly arguments: string;
}

export type DshBlock = DshCallBlock | { readonly type: "text" | "reasoning"; readonly text: string };

export interface FinishChunk {
  readonly type: "finish";
  readonly reason: { readonly kind: string; readonly failure?: { readonly message: string; readonly code: string } };
  /** `blocks` has the provider's signatures, one entry for each block in the order that they started. */
  readonly replayState?: { readonly blocks?: readonly unknown[] };
}

export type BlockChunk = { readonly index: number } & (
  | { readonly type: "block-start"; readonly blockType: string }
  | { readonly type: "text-delta"; readonly text: string }
  | { readonly type: "reasoning-delta"; readonly text: string }
  | { readonly type: "tool-call-delta"; readonly id: string; readonly name?: string; readonly argumentsDelta: string }
  | { readonly type: "block-end"; readonly block: DshBlock }
);

export interface UsageChunk {
  readonly type: "usage";
  readonly usage: unknown;
}

export type Chunk = BlockChunk | FinishChunk | UsageChunk;

export interface ResultBlock extends Partial<DshResult> {
  readonly type: "tool-result";
  readonly toolCallId: string;
}

export interface ModelMessage {
  readonly id?: string;
  readonly content: readonly (DshBlock | ResultBlock)[];
}

export interface ModelRequest {
  readonly model: string;
  readonly provider?: string;
  readonly messages?: readonly ModelMessage[];
  readonly maxTokens?: number;
  readonly tools?: readonly { readonly name: string; readonly parameters: unknown }[];
  readonly sessionId?: string;
  /** Set for compaction and titles, whose calls never run. */
  readonly purpose?: string;
}

export interface Execution {
  readonly callId: string;
  readonly agent?: { readonly session: { readonly id: string } };
}

export interface DshResult {
  readonly content: readonly DshBlock[];
  readonly isError: boolean;
}

export type Permission = { readonly kind: string; readonly reason?: string };

export type Decision =
  | { readonly kind: "accept"; readonly content?: readonly DshBlock[]; readonly value?: unknown }
  | { readonly kind: "block"; readonly feedback: readonly DshBlock[] };

export interface Listeners {
  "llm/stream"(request: ModelRequest, next: () => AsyncIterable<Chunk>): AsyncIterable<Chunk>;
  "tools/pre-execute"(execution: Execution, next: () => Promise<Permission>): Promise<Permission>;
  "tools/post-execute"(execution: Execution, result: DshResult, next: () => Promise<Decision>): Promise<Decision>;
}

export interface DshContext {
  on<Name extends keyof Listeners>(name: Name, listener: Listeners[Name], options?: { prepend: boolean }): unknown;
}
