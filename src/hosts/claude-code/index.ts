import { isString } from "../../base/option-checks.js";
import type { HostNeeds } from "../../driver/parts.js";
import { gather, repairResponse } from "../../driver/whole.js";
import { type RepairRecord, tagged } from "../../events/record.js";
import { isRecord } from "../../json/value.js";
import type { Pipeline } from "../../pipeline.js";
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
  readonly pipeline: Pipeline;
  readonly modelId: string;
  readonly notes: PendingNotes;
}

/** A hook sees one whole call, which the host has already accepted. */
const NEEDS: HostNeeds = {
  holds: "whole",
  refuses: "bad-json",
  resender: "host",
  isRequestFixed: true,
  runsCallsAfter: ["tool_use"],
};
const AFTER_TOOL = ["PostToolUse", "PostToolUseFailure"];

/** The answer to one hook event, if it needs one. Only `PreToolUse` judges a call, so each is reported once. */
export function answerHook(payload: unknown, setup: HookSetup): HookOutput | undefined {
  const { notes } = setup;
  if (!isRecord(payload) || !isString(payload.hook_event_name))
    throw new Error("The input is not a JSON object with a hook_event_name.");
  const { hook_event_name: hookEventName, tool_name: name, tool_input: input } = payload;
  const key = keyOf(payload);

  if (AFTER_TOOL.includes(hookEventName)) {
    const note = key && notes.take(key)?.note;
    return note ? { hookSpecificOutput: { hookEventName, additionalContext: tagged(note) } } : undefined;
  }
  if (hookEventName !== "PreToolUse") return undefined;
  if (!isString(name) || !isRecord(input)) throw new Error("The input has no tool_name or no tool_input object.");
  // An earlier call with this id may have been denied, and so have left its note behind.
  if (key) notes.take(key);
  const repaired = repairInput(name, input, payload.tool_use_id, setup);
  if (!repaired) return undefined;
  const { updatedInput, record } = repaired;
  const isKept = !record.note || (key !== undefined && keep(notes, key, record));
  // A note that can't wait for the result goes now, so that no repair is silent.
  return {
    hookSpecificOutput: { hookEventName, updatedInput, ...(!isKept && { additionalContext: tagged(record.note) }) },
  };
}

/** Ids repeat across conversations, so a note is kept only for a call whose session is known. Subagents share a session. */
function keyOf({
  session_id: session,
  agent_id: agent,
  tool_use_id: call,
}: Record<string, unknown>): string | undefined {
  const isKnown = [session, call].every((id) => isString(id) && id !== "");
  return isKnown ? JSON.stringify([session, agent, call]) : undefined;
}

function repairInput(toolName: string, input: Record<string, unknown>, id: unknown, { pipeline, modelId }: HookSetup) {
  const known = knownPart(toolName, input);
  if (!known) return undefined;
  const { parts } = repairResponse(pipeline.turn({ modelId, tools: [known.tool] }, NEEDS), [
    { type: "call", block: id, id: isString(id) ? id : "", toolName, input: JSON.stringify(known.input) },
    { type: "finish", reason: "tool_use" },
  ]);
  const [call] = gather(parts).content;
  if (call?.type !== "call" || call.record?.outcome !== "repaired") return undefined;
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
