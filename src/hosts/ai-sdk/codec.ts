// What the SDK's whole and streamed responses have in common.
import { APICallError } from "ai";
import { isKnownCut } from "../../driver/finish.js";
import type { CallEnd, FinishPart, HostNeeds } from "../../driver/parts.js";
import { phantomMessage } from "../../driver/reminders.js";
import { isRecord } from "../../json/value.js";
import {
  type CallPart,
  type Finished,
  type GenerateResult,
  isClientCall,
  type Metadata,
  type Model,
  withRecord,
} from "./shapes.js";

export const SDK_NEEDS: Omit<HostNeeds, "holds"> = {
  refuses: "bad-json",
  resender: "relay",
  runsCallsAfter: ["tool-calls"],
  acceptsBlankInput: true,
};

/** The fields of a provider's metadata in which OpenRouter and the Vercel gateway give the cost. */
const SPENDING = /^usage$|cost$/i;

/** The usage, and by provider those fields. */
interface Spent {
  readonly tokens: unknown;
  readonly byProvider: Readonly<Record<string, Metadata>>;
}

export function decodeCall(frame: CallPart): CallEnd {
  const { toolCallId: id, toolName, input } = frame;
  return { type: "call", block: id, id, toolName, input, isForeign: !isClientCall(frame), frame };
}

export function encodeCall({ frame, isChanged, id, toolName, input = "", record, signature }: CallEnd): CallPart {
  if (!isChanged) return frame as CallPart;
  const signed = signature !== undefined && { providerMetadata: { google: { thoughtSignature: signature } } };
  const call: CallPart = { type: "tool-call", toolCallId: id, ...(frame as object), ...signed, toolName, input };
  return record ? withRecord(call, record) : call;
}

/** What the server's own JSON says about a failure. Some provider packages leave that out of what they give us. */
export function failureIn(body: unknown): unknown {
  if (!isRecord(body)) return undefined;
  const choice = choiceIn(body);
  return body.error ?? choice.native_finish_reason ?? choice.finishMessage ?? choice.finishReason;
}

/** The packages for OpenRouter and Groq drop a refusal, which would leave an empty reply. */
export function refusesIn(body: unknown): boolean {
  const { message, delta = message } = choiceIn(body);
  return isRecord(delta) && Boolean(delta.refusal);
}

/** The first of the answers in the server's own JSON. */
export function choiceIn(body: unknown): Metadata {
  const answers = isRecord(body) ? (body.choices ?? body.candidates) : undefined;
  return Array.isArray(answers) && isRecord(answers[0]) ? answers[0] : {};
}

/** Ollama names itself in the fingerprint of a chat completion. */
export function serverNameIn(body: unknown): string | undefined {
  return isRecord(body) && typeof body.system_fingerprint === "string" ? body.system_fingerprint : undefined;
}

export function decodeFinish(frame: Finished & Partial<Pick<GenerateResult, "response">>, said?: unknown): FinishPart {
  const { finishReason, usage, providerMetadata = {} } = frame;
  const { unified = "", raw = "" } =
    typeof finishReason === "string" ? { unified: finishReason } : (finishReason ?? {});
  const providers = Object.entries(providerMetadata ?? {}).filter((entry): entry is [string, Metadata] =>
    isRecord(entry[1]),
  );
  const byProvider = Object.fromEntries(providers.map(([name, own]) => [name, spendingIn(own)]));
  const detail = providers.map(([, own]) => own.finishMessage).find((message) => typeof message === "string");
  return {
    type: "finish",
    frame,
    // A provider package calls every reason that it doesn't know "other".
    reason: raw && (unified === "other" || unified === "error" || isKnownCut(raw)) ? raw : unified,
    hostReason: unified,
    detail: detail ?? said ?? failureIn(frame.response?.body),
    usage: { tokens: usage, byProvider } satisfies Spent,
    inputTokens: countOf(usage, "inputTokens"),
    outputTokens: countOf(usage, "outputTokens"),
  };
}

function spendingIn(metadata: Metadata): Metadata {
  return Object.fromEntries(Object.entries(metadata).filter(([key]) => SPENDING.test(key)));
}

/** A count is a number in version 5, and has a `total` since. */
function countOf(usage: unknown, key: string): number | undefined {
  const given = isRecord(usage) ? usage[key] : undefined;
  const count = isRecord(given) ? given.total : given;
  return typeof count === "number" ? count : undefined;
}

/** `warnings` go into the metadata of a stream, which has no other place for late ones. */
export function encodeFinish(part: FinishPart, model: Model, warnings: readonly string[] = []): Finished {
  const blank = blankFinish(model);
  const given = (part.frame ?? blank) as Finished;
  const { events = [] } = part;
  const ours = {
    ...(warnings.length > 0 && { warnings }),
    ...(events.length > 0 && { events: JSON.parse(JSON.stringify(events)) }),
  };
  const hasOurs = Object.keys(ours).length > 0;
  if (!part.isChanged && !hasOurs) return given;

  const { tokens = blank.usage, byProvider = {} } = (part.usage ?? {}) as Partial<Spent>;
  const providerMetadata: Record<string, unknown> = { ...given.providerMetadata };
  for (const [name, spent] of Object.entries(byProvider))
    providerMetadata[name] = { ...(providerMetadata[name] as Metadata), ...spent };
  if (hasOurs) providerMetadata.toolRepair = { version: 1, ...ours };
  const unified = part.phantom ? "error" : part.becomes;
  const { finishReason } = given;
  const changed = typeof finishReason === "string" ? unified : unified && { ...finishReason, unified };
  return { ...given, finishReason: changed ?? finishReason, usage: tokens, providerMetadata };
}

/** The error that a response ends in, if any. */
export function errorOf({ phantom, failure }: FinishPart): { error: unknown } | undefined {
  if (!phantom) return failure;
  const message = phantomMessage(phantom);
  return {
    error: new APICallError({ message, url: "", requestBodyValues: undefined, isRetryable: phantom === "retryable" }),
  };
}

/** For a response that the server answered with an error, and so gave no finish. */
function blankFinish({ specificationVersion }: Model): Finished {
  if (specificationVersion === "v2") return { finishReason: "error", usage: {} };
  return { finishReason: { unified: "error", raw: undefined }, usage: { inputTokens: {}, outputTokens: {} } };
}

/** Whether a part that is neither text nor a call gives the user something. */
export function isContent({ type }: { readonly type: string }): boolean {
  return type === "file" || type === "custom" || type === "tool-result" || type === "tool-approval-request";
}
