import { isString } from "../../base/option-checks.js";
import { isRecord } from "../../json/value.js";
import { Turn } from "../../pipeline/old/turn.js";
import type { Settings } from "../../pipeline/options.js";
import { type RepairRecord, tagged } from "../../pipeline/record.js";
import type { PendingNotes } from "./pending-notes.js";
import { knownPart } from "./tools.js";

/** It has no `permissionDecision`, so the host's own rules and prompts decide on the repaired call. */
export interface HookOutput {
  readonly hookSpecificOutput: {
    readonly hookEventName: string;
    readonly updatedInput?: Record<string, unknown>;
    readonly additionalContext?: string;
  };
}

export interface HookSetup {
  readonly settings: Settings;
  readonly modelId: string;
  readonly notes: PendingNotes;
}

const AFTER_TOOL = ["PostToolUse", "PostToolUseFailure"];

/** The answer to one hook event, if it needs one. Only `PreToolUse` judges a call, so each is reported once. */
export function answerHook(payload: unknown, { settings, modelId, notes }: HookSetup): HookOutput | undefined {
  if (!isRecord(payload) || !isString(payload.hook_event_name))
    throw new Error("The input is not a JSON object with a hook_event_name.");
  const { hook_event_name: hookEventName, tool_name: name, tool_input: input } = payload;
  // Ids repeat across conversations, so a note is kept only for a call whose session is known.
  const ids = [payload.session_id, payload.tool_use_id];
  const key = ids.every(isString) ? JSON.stringify(ids) : undefined;

  if (AFTER_TOOL.includes(hookEventName)) {
    const note = key && notes.take(key)?.note;
    return note ? { hookSpecificOutput: { hookEventName, additionalContext: tagged(note) } } : undefined;
  }
  if (hookEventName !== "PreToolUse") return undefined;
  if (!isString(name) || !isRecord(input)) throw new Error("The input has no tool_name or no tool_input object.");
  const repaired = repairInput(name, input, settings, modelId);
  if (!repaired) return undefined;
  const { updatedInput, record } = repaired;
  const isKept = !record.note || (key !== undefined && keep(notes, key, record));
  // A note that can't wait for the result goes now, so that no repair is silent.
  return {
    hookSpecificOutput: { hookEventName, updatedInput, ...(!isKept && { additionalContext: tagged(record.note) }) },
  };
}

function repairInput(toolName: string, input: Record<string, unknown>, settings: Settings, modelId: string) {
  const known = knownPart(toolName, input);
  if (!known) return undefined;
  const turn = new Turn(settings, { modelId, tools: [known.tool] });
  turn.call({ toolName, input: JSON.stringify(known.input) });
  const [call] = turn.end("tool-calls").calls;
  if (call?.record?.outcome !== "repaired") return undefined;
  // `updatedInput` replaces the whole input.
  const updatedInput: Record<string, unknown> = { ...input, ...JSON.parse(call.input) };
  return { updatedInput, record: call.record };
}

function keep(notes: PendingNotes, key: string, record: RepairRecord): boolean {
  try {
    notes.put(key, record);
    return true;
  } catch {
    return false;
  }
}
