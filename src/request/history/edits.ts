import { MAX_DEPTH } from "../../base/limits.js";
import type { ToolDefinition } from "../../base/tool.js";
import type { RepairRecord } from "../../events/record.js";
import { isHazardous, isObject, isRecord, parseStrict } from "../../json/value.js";
import { OBJECT, shapeOf } from "../../schema/shape.js";
import { CallIds } from "../ids.js";
import { isStandIn } from "../refusal.js";
import { placeholderSignature } from "../signature.js";
import { Lessons } from "./lessons.js";
import type { Edit, Edits, PastCall, PastItem, PastResult, Position, Step } from "./past.js";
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
export function planEdits(
  items: readonly PastItem[],
  steps: readonly Step[],
  policy: HistoryPolicy,
  recall: Recall = ({ call }) => call.record,
): Edits {
  const edits = new Map<number, Map<number, Edit>>();
  const add = ({ message, part }: Position, edit: Edit | undefined): void => {
    if (!edit) return;
    const inMessage = edits.get(message) ?? new Map<number, Edit>();
    edits.set(message, inMessage.set(part, { ...inMessage.get(part), ...edit }));
  };
  const records = steps.map(recall);
  const isReplayed = policy.replaysText ? replayedSteps(steps, records) : undefined;
  const ids = new CallIds(policy.modelId);
  const lessons = policy.notes ? new Lessons() : undefined;

  for (const [at, step] of steps.entries()) {
    const record = records[at];
    const told = record && resultEdit(step, record, lessons);
    const [forCall, forResult] = isReplayed?.[at]
      ? replayEdits(step, record, told)
      : stepEdits(step.call, record, told, policy, ids);
    add(step.call, forCall);
    if (step.result) add(step.result, forResult);
  }
  const silences = policy.mends ? items.filter((item) => item.type === "silence") : [];
  for (const silence of silences) add(silence, silence.isLast ? { isRemoved: true } : { text: SILENCE });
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
  return [{ asText: record?.text ?? "" }, { asText: resultAsText(call, result as PastResult, told) }];
}

function defined(edit: { [Key in keyof Edit]?: Edit[Key] | undefined }): Edit | undefined {
  const given = Object.entries(edit).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

function nameToSend({ toolName }: PastCall, refusedName: string | undefined, mends: boolean): string | undefined {
  const name = refusedName ?? toolName;
  if (mends && name.trim() === "") return BLANK_NAME;
  return name === toolName ? undefined : name;
}

function inputToSend(
  { input, toolName }: PastCall,
  record: RepairRecord | undefined,
  { mends, tools }: HistoryPolicy,
): string | undefined {
  // A refused call's arguments were replaced to stop it. The model should see what it really sent.
  if (record?.sent !== undefined) return asObjectText(record.sent, mends);
  if (isRecord("text" in input ? parseStrict(input.text) : input.value)) return undefined;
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
  return JSON.stringify({ invalid_arguments: typeof value === "string" ? value : text });
}

/** Calls that were made together are replayed together or not at all, since a result must follow its call at once. */
function replayedSteps(steps: readonly Step[], records: readonly (RepairRecord | undefined)[]): boolean[] {
  const replayed: boolean[] = [];
  let start = 0;
  for (const [at, { result }] of steps.entries()) {
    const next = steps[at + 1];
    if (next && next.call.message < (result?.message ?? 0)) continue;
    const together = steps.slice(start, at + 1);
    const isRecovered = (step: Step, offset: number): boolean =>
      records[start + offset]?.outcome === "recovered" && step.result?.takes === "any-text";
    const canReplay = records[start]?.text !== undefined && together.every(isRecovered);
    for (; start <= at; start++) replayed.push(canReplay);
  }
  return replayed;
}

/** A tool's output now stands in a user message, so it must not be able to close its own frame. */
function resultAsText({ toolName }: PastCall, result: PastResult, told: Edit | undefined): string {
  const output = (told?.text ?? result.text).replace(/<(?=\s*\/?\s*tool_response)/gi, "‹");
  const lines = [`<tool_response name="${toolName.replace(/[<>"]/g, "")}">`, told?.note, output, "</tool_response>"];
  return lines.filter((line) => line !== undefined).join("\n");
}
