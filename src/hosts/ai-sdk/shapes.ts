// The parts of the AI SDK's model interface that we touch, as they stand in versions 5, 6 and 7.

import { type RepairRecord, readRecord } from "../../events/record.js";
import { isRecord } from "../../json/value.js";

export type Metadata = Readonly<Record<string, unknown>>;

export interface Params {
  readonly prompt: readonly unknown[];
  readonly tools?: readonly {
    readonly type: string;
    readonly name: string;
    readonly id?: string;
    readonly inputSchema?: unknown;
  }[];
  readonly toolChoice?: { readonly type: string; readonly toolName?: string };
  readonly responseFormat?: { readonly type: string; readonly schema?: unknown };
  readonly maxOutputTokens?: number;
  readonly includeRawChunks?: boolean | undefined;
  readonly abortSignal?: AbortSignal;
  readonly providerOptions?: Metadata;
}

export interface Model {
  readonly provider: string;
  readonly modelId: string;
  readonly specificationVersion?: string;
  doGenerate(params: Params): PromiseLike<GenerateResult>;
  doStream(params: Params): PromiseLike<StreamResult>;
}

export interface CallPart {
  readonly type: "tool-call";
  readonly toolCallId: string;
  readonly toolName: string;
  readonly input: string;
  readonly providerExecuted?: boolean;
  readonly providerMetadata?: Metadata;
}

/** A string in version 5, and an object since. */
export type FinishReason = string | { readonly unified: string; readonly raw?: string | undefined };

export interface Finished {
  readonly finishReason: FinishReason;
  readonly usage: unknown;
  readonly providerMetadata?: Metadata;
}

export type StreamPart =
  | { readonly type: "text-start" | "text-end"; readonly id: string; readonly providerMetadata?: Metadata }
  | { readonly type: "text-delta"; readonly id: string; readonly delta: string; readonly providerMetadata?: Metadata }
  | CallPart
  | (Finished & { readonly type: "finish" })
  | { readonly type: "reasoning-start" | "reasoning-end"; readonly id: string }
  | { readonly type: "reasoning-delta"; readonly id: string; readonly delta: string }
  | {
      readonly type: "tool-input-start";
      readonly id: string;
      readonly toolName: string;
      readonly providerExecuted?: boolean;
    }
  | { readonly type: "tool-input-delta"; readonly id: string; readonly delta: string }
  | { readonly type: "tool-input-end"; readonly id: string }
  | { readonly type: "raw"; readonly rawValue: unknown }
  | { readonly type: "error"; readonly error: unknown }
  | { readonly type: "stream-start"; readonly warnings?: readonly unknown[] }
  | { readonly type: "response-metadata"; readonly id?: string };

export type Content =
  CallPart | { readonly type: "text" | "reasoning"; readonly text: string; readonly providerMetadata?: Metadata };

export interface GenerateResult extends Finished {
  readonly content: readonly Content[];
  /** Since 7.1, the text that the SDK parses as the JSON answer, where a provider knows that to be only some of it. */
  readonly structuredOutputText?: string | undefined;
  readonly warnings?: readonly unknown[];
  readonly response?: { readonly id?: string; readonly body?: unknown };
}

export interface StreamResult {
  readonly stream: ReadableStream<StreamPart>;
}

/** A call that is ours to check. */
export function isClientCall({
  providerExecuted,
  input,
  toolName,
}: Pick<CallPart, "providerExecuted" | "input" | "toolName">): boolean {
  return !providerExecuted && typeof input === "string" && typeof toolName === "string";
}

export function withRecord<Part extends object>(
  part: Part & { providerMetadata?: unknown },
  record: RepairRecord,
): Part {
  const others = isRecord(part.providerMetadata) ? part.providerMetadata : {};
  return { ...part, providerMetadata: { ...others, toolRepair: record } };
}

export function recordIn(metadata: unknown): RepairRecord | undefined {
  return isRecord(metadata) ? readRecord(metadata.toolRepair) : undefined;
}
