import { MAX_DEPTH } from "../../base/limits.js";
import type { ToolDefinition } from "../../base/tool.js";
import type { RepairRecord } from "../../events/record.js";
import { isHazardous, isObject, isRecord, parseStrict } from "../../json/value.js";
import { OBJECT, shapeOf } from "../../schema/shape.js";
import { CallIds } from "../ids.js";
import { isStandIn } from "../refusal.js";
import { placeholderSignature } from "../signature.js";
import { GivenNotes } from "./given-notes.js";
import type { History } from "./history.js";
import { isObjectText } from "./object-text.js";
import { byResponse, type Edit, Edits, type PastCall, type PastResult, type Step } from "./past.js";
import { resultEdit } from "./results.js";

export interface HistoryPolicy {
  readonly modelId: string;
  /** The tools on offer, since a few take something other than an object. */
  readonly tools?: readonly ToolDefinition[];
  readonly notes: boolean;
  /** Mend what servers reject. */
  readonly mends: boolean;
  /** Replay recovered calls as the text that the model wrote. */
  readonly replaysText: boolean;
}

/** What is known of a past call. `toolName` is the name that a refusal replaced. */
export type Recall = (step: Step) => (RepairRecord & { readonly toolName?: string | undefined }) | undefined;

const BLANK_NAME = "unnamed_tool";
// Leaving the message out could put two user messages together, or one straight after a result, which servers also reject.
const SILENCE = "(no reply)";

/**
 * Decides every change to the outgoing copy of a history. An edit depends only on what comes before it and on its own
 * result, so it is the same on every later request and prompt caches hold.
 */
export function planEdits(history: History, policy: HistoryPolicy, recall: Recall = ({ call }) => call.record): Edits {
  const { items, steps, messages } = history;
  const edits = new Edits();
  const records = steps.map(recall);
  const isReplayed = policy.replaysText ? replayedSteps(steps, records) : undefined;
  const ids = new CallIds(policy.modelId);
  const given = policy.notes ? new GivenNotes() : undefined;
  for (const [at, step] of steps.entries()) {
    const record = records[at];
    const told = record && resultEdit(step, record, given);
    const [forCall, forResult] = isReplayed?.[at]
      ? replayEdits(step, record, told)
      : stepEdits(step.call, record, told, policy, ids);
    edits.add(step.call, forCall);
    if (step.result) edits.add(step.result, forResult);
  }
  if (!policy.mends) return edits;
  // A last, empty message of the assistant's is a prefill, which the model goes on from.
  for (const item of items) {
    if (item.type === "silence" && item.message < messages.length - 1) edits.add(item, { text: SILENCE });
  }
  return edits;
}

function stepEdits(
  call: PastCall,
  record: ReturnType<Recall>,
  told: Edit | undefined,
  policy: HistoryPolicy,
  ids: CallIds,
): (Edit | undefined)[] {
  const toolName = nameToSend(call, record?.toolName, policy.mends);
  const id = ids.add(call.id) || !policy.mends ? undefined : ids.stable(toolName ?? call.toolName);
  const input = inputToSend(call, record, policy);
  if (!record && toolName === undefined && id === undefined && input === undefined) return [];
  const signature = record?.outcome === "recovered" ? placeholderSignature(policy.modelId) : undefined;
  return [defined({ id, toolName, signature, input }), defined({ id, toolName, ...told })];
}

function replayEdits({ call, result }: Step, record: ReturnType<Recall>, told: Edit | undefined): Edit[] {
  return [{ asText: record?.text ?? "" }, { asText: resultAsText(call.toolName, result as PastResult, told) }];
}

function defined(edit: { [Key in keyof Edit]?: Edit[Key] | undefined }): Edit | undefined {
  const given = Object.entries(edit).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

function nameToSend(
  { toolName, message }: PastCall,
  refusedName: string | undefined,
  mends: boolean,
): string | undefined {
  const name = refusedName ?? toolName;
  // A call that only the server has stands before the first message, and its name is unknown.
  if (mends && message >= 0 && name.trim() === "") return BLANK_NAME;
  return name === toolName ? undefined : name;
}

function inputToSend(
  { input, toolName }: PastCall,
  record: RepairRecord | undefined,
  { mends, tools }: HistoryPolicy,
): string | undefined {
  // A refused call's arguments were replaced to stop it. The model should see what it really sent.
  if (record?.sent !== undefined) return asObjectText(record.sent, mends);
  if ("text" in input ? isObjectText(input.text) : isRecord(input.value)) return undefined;
  const sent = "text" in input ? input.text : input.value;
  if (typeof sent === "string" && isStandIn(sent)) return "{}";
  if (!mends || tools?.some((tool) => tool.name === toolName && !takesObject(tool))) return undefined;
  return asObjectText(typeof sent === "string" ? sent : (JSON.stringify(sent) ?? ""), mends);
}

function takesObject({ inputSchema }: ToolDefinition): boolean {
  return inputSchema !== undefined && shapeOf(inputSchema).admits(OBJECT);
}

/** Servers take only an object. Anything else goes inside one, where the model can still read it. */
function asObjectText(text: string, keepsText: boolean): string {
  const value = parseStrict(text);
  if (isObject(value) && !isHazardous(value, MAX_DEPTH)) return text;
  if (!keepsText || text.trim() === "") return "{}";
  return JSON.stringify({ arguments: typeof value === "string" ? value : text });
}

/** Calls that were made together are replayed together or not at all, since a result must follow its call at once. */
function replayedSteps(steps: readonly Step[], records: readonly (RepairRecord | undefined)[]): boolean[] {
  const replayed: boolean[] = [];
  for (const together of byResponse(steps)) {
    const start = replayed.length;
    const isRecovered = ({ result }: Step, offset: number): boolean =>
      records[start + offset]?.outcome === "recovered" && result?.takes === "any-text";
    const canReplay = records[start]?.text !== undefined && together.every(isRecovered);
    for (const _ of together) replayed.push(canReplay);
  }
  return replayed;
}

/** A tool's output now stands in a user message, so it must not be able to close its own frame. */
export function resultAsText(toolName: string, result: PastResult, told?: Edit): string {
  const output = (told?.text ?? result.text).replace(/<(?=[\s/]*tool_response)/gi, "‹");
  const name = toolName === "" ? "" : ` name="${toolName.replace(/[<>"]/g, "")}"`;
  const lines = [`<tool_response${name}>`, told?.note, output, "</tool_response>"];
  return lines.filter((line) => line !== undefined).join("\n");
}
