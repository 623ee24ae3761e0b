import type { ToolDefinition } from "../../base/tool.js";
import type { HostNeeds, Outgoing, Part } from "../../driver/parts.js";
import { gather, repairResponse, wholeText } from "../../driver/whole.js";
import type { RepairEvent } from "../../events/event.js";
import type { ToolRepairOptions } from "../../options.js";
import { Pipeline } from "../../pipeline.js";
import { asUsage } from "../repair-flags.js";
import { type Reason, reasonsInEvent, reasonsInText } from "./reasons.js";

export interface Question {
  readonly tools: readonly ToolDefinition[];
  /** With a tool's name, `input` is the arguments of a call to it. Without, it is the text of a reply. */
  readonly tool: string | undefined;
  readonly input: string;
  /** The reply was asked for as JSON that fits this. */
  readonly schema?: unknown;
  readonly model: string;
  readonly options: ToolRepairOptions;
}

export interface ExplainedCall {
  readonly outcome: RepairEvent["outcome"];
  /** It passes the tool's schema as it goes on. */
  readonly valid: boolean;
  readonly tool: string;
  /** The arguments as they go on, or as they came if the call is refused. */
  readonly input: string;
  readonly rules: readonly string[];
  readonly grammar: string | undefined;
  readonly note: string | undefined;
  readonly error: string | undefined;
}

export interface ExplainedAnswer {
  readonly outcome: RepairEvent["outcome"];
  readonly valid: boolean;
  /** As the application gets it, unless a second request brings another. */
  readonly text: string;
  readonly rules: readonly string[];
  /** What ends the second request, if there would be one. */
  readonly reminder: string | undefined;
}

/** What `explain --json` prints. */
export interface Explanation {
  readonly version: 1;
  readonly calls: readonly ExplainedCall[];
  readonly answer?: ExplainedAnswer;
  /** What is left of a reply for the user to read. */
  readonly text: string | undefined;
  readonly reasons: readonly Reason[];
  /** What `onRepair` would get. Their fingerprints match those in a log. */
  readonly events: readonly RepairEvent[];
}

const HOST: HostNeeds = {
  holds: "whole",
  refuses: "bad-json",
  resender: "host",
  runsCallsAfter: ["stop", "tool-calls"],
  acceptsBlankInput: true,
};
const NO_SCHEMA: Reason = { code: "no-schema", message: "The tool has no schema, so its arguments are never checked." };

/** Puts the input through the same pipeline as the middleware, as a response that ended normally. */
export function explainInput({ tools, tool, input, schema, model, options }: Question): Explanation {
  const events: RepairEvent[] = [];
  // An id made up here would name no call, and would differ from run to run.
  const onRepair = ({ toolCallId: _, ...event }: RepairEvent): number => events.push(event);
  const pipeline = asUsage(
    () => new Pipeline({ ...options, leakedCalls: "recover", reportClean: true, debug: false, onRepair }),
  );
  const request = { modelId: model, tools, jsonAnswer: schema === undefined ? undefined : { schema } };
  const { parts, ask } = repairResponse(pipeline.turn(request, HOST), responseOf(tool, input));
  const { content } = gather(parts);
  const calls = content.flatMap((part) => (part.type === "call" ? explainCall(part) : []));
  const reasons = events.flatMap(reasonsInEvent);

  if (tool !== undefined) {
    const isUnchecked = tools.some(({ name, inputSchema }) => name === tool && inputSchema === undefined);
    return { version: 1, calls, text: undefined, reasons: isUnchecked ? [NO_SCHEMA, ...reasons] : reasons, events };
  }
  const text = content.map((part) => (part.type === "text" ? part.text : "")).join("");
  if (schema !== undefined && calls.length === 0) {
    const { outcome = "declined", rules = [] } = events.find((event) => event.answer) ?? {};
    const valid = outcome === "clean" || outcome === "repaired";
    const answer = { outcome, valid, text: ask ? input : text, rules, reminder: ask?.reminder };
    return { version: 1, calls, answer, text: undefined, reasons, events };
  }
  reasons.push(...reasonsInText(input, tools, pipeline.settings, calls.length > 0));
  if (calls.length === 0 && reasons.length === 0) {
    const hint = /^\s*\{/.test(input) ? " If it is the arguments of a call, name the tool with --tool." : "";
    reasons.push({ code: "no-call", message: `The reply holds no call in any known format.${hint}` });
  }
  return { version: 1, calls, text, reasons, events };
}

function responseOf(toolName: string | undefined, input: string): Part[] {
  if (toolName === undefined) return [...wholeText(input), { type: "finish", reason: "stop" }];
  return [
    { type: "call", block: {}, id: "", toolName, input },
    { type: "finish", reason: "tool-calls" },
  ];
}

function explainCall({ toolName: tool, input, record }: Outgoing): ExplainedCall {
  const { outcome = "clean", rules = [], grammar, note, error, sent } = record ?? {};
  const valid = ["clean", "repaired", "recovered"].includes(outcome) && error === undefined;
  return { outcome, valid, tool, input: outcome === "refused" ? (sent ?? "") : input, rules, grammar, note, error };
}
