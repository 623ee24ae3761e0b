// All that may be kept of a call under a key that we didn't make, and the note that is written from it.
import type { ToolDefinition } from "../../base/tool.js";
import { CALL_RULES } from "../../calls/call-rules.js";
import { clip, quote, sanitize } from "../../calls/messages/wording.js";
import type { RepairSettings } from "../../calls/options.js";
import { RECOVERY_NOTES } from "../../driver/outgoing.js";
import type { CallEnd } from "../../driver/parts.js";
import { inputText, type PastCall } from "../../request/history/past.js";
import { type Shape, shapeOf } from "../../schema/shape.js";
import { digest } from "./digest.js";

const NOTED_OUTCOMES = ["repaired", "recovered", "declined"] as const;
const MAX_PATHS_LISTED = 3;
const MAX_FIELD_LIST_LENGTH = 200;

/** It holds no value, and no word that a model or a user wrote. */
export interface CallFacts {
  /** A digest of the tool's name. */
  readonly tool: string;
  /** The tool's declared fields that the call has. They tell it from another call in the same place. */
  readonly fields: readonly string[];
  /** Absent for a call that needs no note. */
  readonly outcome: (typeof NOTED_OUTCOMES)[number] | undefined;
  /** Each path goes only as far as the tool declares it. */
  readonly repairs: readonly { readonly rule: string; readonly path: string }[];
  /** Which of `RECOVERY_NOTES` it got, or -1. */
  readonly recovery: number;
}

export function factsAbout(call: CallEnd, tools: readonly ToolDefinition[]): CallFacts {
  const { toolName, input = "", record, repairs = [] } = call;
  const shape = shapeOf(tools.find(({ name }) => name === toolName)?.inputSchema);
  return {
    tool: digest(toolName),
    fields: fieldsOf([shape]).filter((field) => hasField(input, field)),
    outcome: NOTED_OUTCOMES.find((outcome) => outcome === record?.outcome),
    repairs: repairs
      .filter(({ rule }) => record?.rules.includes(rule))
      .map(({ rule, path }) => ({ rule, path: declaredPart(path, shape).path })),
    recovery: RECOVERY_NOTES.findIndex((note) => record?.note?.startsWith(note)),
  };
}

/** Those that may be about this call. It may have more fields than it went out with, since clients add defaults. */
export function factsThatFit(rivals: readonly CallFacts[], call: PastCall): CallFacts[] {
  const [tool, input] = [digest(call.toolName), inputText(call)];
  const fitting = rivals.filter((one) => one.tool === tool && one.fields.every((field) => hasField(input, field)));
  const most = Math.max(...fitting.map(({ fields }) => fields.length));
  return fitting.filter(({ fields }) => fields.length === most);
}

/** One line for each rule. `tools` are those of the request in hand. The client may not have run the call. */
export function noteFrom(facts: CallFacts, tools: readonly ToolDefinition[], settings: RepairSettings): string {
  const tool = tools.find(({ name }) => digest(name) === facts.tool);
  const shape = shapeOf(tool?.inputSchema);
  const lines = [...new Set(facts.repairs.map(({ rule }) => rule))].map((id) => {
    const parts = facts.repairs.filter(({ rule }) => rule === id).map(({ path }) => declaredPart(path, shape));
    const paths = [...new Set(parts.map(({ path }) => path))].filter(Boolean).slice(0, MAX_PATHS_LISTED);
    const what = paths.join(", ") || "this call";
    return `A fault in ${what} was corrected for you. ${adviceFor(id, tool, parts[0]?.shapes ?? [], settings)}`;
  });
  return sanitize([RECOVERY_NOTES[facts.recovery], ...lines].filter(Boolean).join("\n"));
}

/** The wrong name or key is not kept, so the advice gives the right ones. `shapes` are those of the repaired value. */
function adviceFor(id: string, tool: ToolDefinition | undefined, shapes: Shape[], { rules }: RepairSettings): string {
  const rule = Object.values(rules.mismatch)
    .flat()
    .find((one) => one.id === id);
  const advice = rule?.advice ?? CALL_RULES[id as keyof typeof CALL_RULES]?.advice ?? "";
  if (id === "tool-name" && tool?.namespace) {
    const name = tool.name.slice(`${tool.namespace}__`.length);
    return `${advice} It is ${quote(name)} in the namespace ${quote(tool.namespace)}.`;
  }
  const fields = rule?.on === "strays" ? fieldsOf(shapes).join(", ") : "";
  return fields ? `${advice} The fields are ${clip(fields, MAX_FIELD_LIST_LENGTH)}.` : advice;
}

/** The start of a path such as `edits[].oldText`, up to the first key that isn't declared, and the shapes there. */
function declaredPart(whole: string, root: Shape): { path: string; shapes: Shape[] } {
  let [path, shapes] = ["", [root]];
  for (const [step, key] of whole.matchAll(/\[\]|\.?([^.[]+)/g)) {
    const holders = shapes.flatMap((shape) => shape.alternatives());
    const inner =
      key === undefined
        ? holders.map((shape) => shape.item(0))
        : holders.filter(({ declared }) => declared.has(key)).map((shape) => shape.field(key));
    if (inner.length === 0) break;
    [path, shapes] = [path + step, [...new Set(inner)]];
  }
  return { path, shapes };
}

function fieldsOf(shapes: readonly Shape[]): string[] {
  return [...new Set(shapes.flatMap((shape) => shape.alternatives()).flatMap(({ declared }) => [...declared]))];
}

/** Close enough to tell calls apart, and far quicker than parsing a long one. */
function hasField(input: string, field: string): boolean {
  return input.includes(`"${field}":`);
}
