import type { ToolDefinition } from "../../base/tool.js";
import type { NextRequest } from "../../driver/ask-again.js";
import type { Part } from "../../driver/parts.js";
import { wholeText } from "../../driver/whole.js";
import type { RepairEvent } from "../../events/event.js";
import { sdkHistory } from "../../hosts/ai-sdk/history-edits.js";
import type { ToolRepairOptions } from "../../options.js";
import { DryRun, PARSED_NEEDS, type Played, type PlayedCall } from "../dry-run.js";
import { type Reason, reasonsInEvent, reasonsInText } from "./reasons.js";

export interface ExplainRequest {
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
  /** Its tool takes it as it goes on, which may be so although nothing could repair it. */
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
  /** Present when a second request would be sent, with the words that end it. */
  readonly askAgain: { readonly reason: NextRequest["cause"]; readonly reminder: string } | undefined;
  /** What is left of a reply for the user to read, less any text that waits for the second request. */
  readonly text: string | undefined;
  readonly reasons: readonly Reason[];
  /** What `onRepair` would get. Their fingerprints match those in a log. */
  readonly events: readonly RepairEvent[];
}

const NO_SCHEMA: Reason = { code: "no-schema", message: "The tool has no schema, so its arguments are never checked." };

/** Puts the input through the same pipeline as the middleware, as a response that ended normally. */
export async function explainInput(asked: ExplainRequest): Promise<Explanation> {
  const { tools, tool, input, schema, options } = asked;
  const dryRun = new DryRun(options);
  const played = await play(dryRun, asked);
  const { text, ask } = played;
  // An id made up here would name no call, and would differ from run to run.
  const events = played.events.map(({ toolCallId: _, ...event }) => event);
  const calls = played.calls.map(explainCall);
  const reasons = events.flatMap(reasonsInEvent);
  const askAgain = ask && { reason: ask.cause, reminder: ask.reminder };
  const shared = { version: 1, calls, askAgain, text: undefined, reasons, events } as const;

  if (tool !== undefined) {
    const isUnchecked = tools.some(({ name, inputSchema }) => name === tool && inputSchema === undefined);
    return isUnchecked ? { ...shared, reasons: [NO_SCHEMA, ...reasons] } : shared;
  }
  const isPrintedCall = events.some(({ grammar }) => grammar !== undefined);
  if (schema !== undefined && calls.length === 0 && !isPrintedCall) {
    const { outcome = "declined", rules = [] } = events.find((event) => event.answer) ?? {};
    const valid = outcome === "clean" || outcome === "repaired";
    return { ...shared, answer: { outcome, valid, text: ask ? input : text, rules, reminder: ask?.reminder } };
  }
  reasons.push(...reasonsInText(input, tools, dryRun.settings, calls.length + reasons.length > 0));
  reasons.push(...(await reasonsInOptions(asked, played)));
  if (calls.length === 0 && reasons.length === 0) {
    const hint = /^\s*\{/.test(input) ? " If it is the arguments of a call, name the tool with --tool." : "";
    reasons.push({ code: "no-call", message: `The reply holds no call in any known format.${hint}` });
  }
  return { ...shared, text };
}

function play(dryRun: DryRun, { tools, tool, input, schema, model }: ExplainRequest): Promise<Played> {
  const request = { modelId: model, tools, jsonAnswer: schema === undefined ? undefined : { schema } };
  const view = { request, declared: tools.map((one) => ({ ...one, source: one })), history: sdkHistory([]) };
  return dryRun.play(request, { parts: responseOf(tool, input), needs: PARSED_NEEDS }, view);
}

/** Plays the reply once more with text allowed to run, to say what that option would change. */
async function reasonsInOptions(asked: ExplainRequest, { calls }: Played): Promise<Reason[]> {
  if (calls.length > 0 || asked.options.leakedCalls === "recover") return [];
  const recovered = await play(new DryRun({ ...asked.options, leakedCalls: "recover" }), asked);
  const names = recovered.calls.filter(({ runs }) => runs).map(({ toolName }) => toolName);
  const message = `With leakedCalls: "recover" (here, --leaked-calls recover), this would run: ${names.join(", ")}.`;
  return names.length > 0 ? [{ code: "would-recover", message }] : [];
}

function responseOf(toolName: string | undefined, input: string): Part[] {
  if (toolName === undefined) return [...wholeText(input), { type: "finish", reason: "stop" }];
  return [
    { type: "call", block: {}, id: "", toolName, input },
    { type: "finish", reason: "tool-calls" },
  ];
}

function explainCall({ toolName: tool, input, record, runs: valid }: PlayedCall): ExplainedCall {
  const { outcome = "clean", rules = [], grammar, note, error, sent } = record ?? {};
  return { outcome, valid, tool, input: outcome === "refused" ? (sent ?? "") : input, rules, grammar, note, error };
}
