// The parts of the AI SDK's model interface that we touch, as they stand in versions 5, 6 and 7.
import { isRecord } from "../../json/value.js";
import type { Outgoing } from "../../pipeline/outgoing.js";
import { type RepairRecord, readRecord } from "../../pipeline/record.js";
import type { Finish } from "../../pipeline/request.js";

export type Metadata = Readonly<Record<string, unknown>>;

export interface Params {
  readonly prompt: readonly unknown[];
  readonly tools?: readonly { readonly type: string; readonly name: string; readonly inputSchema?: unknown }[];
  readonly toolChoice?: { readonly type: string; readonly toolName?: string };
  readonly responseFormat?: { readonly type: string; readonly schema?: unknown };
  readonly abortSignal?: AbortSignal;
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
export type FinishReason = string | { readonly unified: string; readonly raw?: string };

export interface Finished {
  readonly finishReason: FinishReason;
  readonly usage: unknown;
  readonly providerMetadata?: Metadata;
}

export interface TextPart {
  readonly type: "text-start" | "text-delta" | "text-end";
  readonly id: string;
  readonly delta?: string;
  readonly providerMetadata?: Metadata;
}

export type StreamPart =
  | TextPart
  | CallPart
  | (Finished & { readonly type: "finish" })
  | { readonly type: "reasoning-delta"; readonly delta: string }
  | {
      readonly type: "tool-input-start";
      readonly id: string;
      readonly toolName: string;
      readonly providerExecuted?: boolean;
    }
  | { readonly type: "tool-input-delta" | "tool-input-end"; readonly id: string }
  | { readonly type: "error"; readonly error: unknown }
  | { readonly type: "stream-start" | "response-metadata" };

export type Content =
  CallPart | { readonly type: "text" | "reasoning"; readonly text: string; readonly providerMetadata?: Metadata };

export interface GenerateResult extends Finished {
  readonly content: readonly Content[];
  readonly warnings?: readonly unknown[];
}

export interface StreamResult {
  readonly stream: ReadableStream<StreamPart>;
}

export function finishOf(reason: FinishReason): Finish {
  const name = typeof reason === "string" ? reason : reason?.unified;
  if (name === "stop" || name === "tool-calls") return name;
  return name === "other" || name === "unknown" ? "other" : "cut";
}

export function withFinish(reason: FinishReason, unified: string | undefined): FinishReason {
  return unified === undefined ? reason : typeof reason === "string" ? unified : { ...reason, unified };
}

/** A call that is ours to check. */
export function isClientCall({
  providerExecuted,
  input,
  toolName,
}: Pick<CallPart, "providerExecuted" | "input" | "toolName">): boolean {
  return !providerExecuted && typeof input === "string" && typeof toolName === "string";
}

export function toCallPart({ source, newId, toolName, input, record }: Outgoing<CallPart>): CallPart {
  // A provider's metadata, such as an item id or a signature, belongs to the one call that it came with.
  const base = source && newId === undefined ? source : { type: "tool-call" as const, toolCallId: newId as string };
  return record ? withRecord({ ...base, toolName, input }, record) : { ...base, toolName, input };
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
