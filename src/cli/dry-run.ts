// Puts one reply through the pipeline, for `explain` and `replay`. It sends nothing and calls no tool.
import { LimitError } from "../base/limits.js";
import type { ToolCall, ToolDefinition } from "../base/tool.js";
import { answered } from "../calls/validator/question.js";
import type { CallEnd, HostNeeds, Part } from "../driver/parts.js";
import type { ResponseEnding } from "../driver/turn.js";
import { driveWhole, gather } from "../driver/whole.js";
import type { RepairEvent } from "../events/event.js";
import { askValidator } from "../hosts/ai-sdk/validator.js";
import { isObject, type JsonValue, parseStrict } from "../json/value.js";
import type { Settings, ToolRepairOptions } from "../options.js";
import { Pipeline } from "../pipeline.js";
import { AdaptationMemory } from "../request/adaptations/memory.js";
import { Attempts } from "../request/attempts.js";
import type { TurnRequest } from "../request/request.js";
import type { RequestView } from "../request/view.js";
import { Checker } from "../schema/checker.js";
import { shapeOf } from "../schema/shape.js";
import { asUsage } from "./repair-flags.js";

/** What a model answered to one request. Its calls are whole, and its last part is the finish. */
export interface SavedReply {
  readonly parts: readonly Part[];
  readonly needs: Omit<HostNeeds, "holds" | "resender">;
}

export interface PlayedCall extends CallEnd {
  readonly input: string;
  /** Its tool takes it as it goes on. That includes some calls that were declined, such as for a key that is allowed. */
  readonly runs: boolean;
}

export interface Played {
  readonly events: readonly RepairEvent[];
  readonly calls: readonly PlayedCall[];
  /** What the user reads, less any text that waits for the second request. */
  readonly text: string;
  readonly ask: ResponseEnding["ask"];
}

/** The AI SDK's own declaration is in a file that imports `ai`, which this command must run without. */
export const PARSED_NEEDS: SavedReply["needs"] = {
  refuses: "bad-json",
  runsCallsAfter: ["tool-calls"],
  acceptsBlankInput: true,
};

export class DryRun {
  private readonly pipeline: Pipeline;
  private events: RepairEvent[] = [];

  constructor(options: ToolRepairOptions) {
    const onRepair = (event: RepairEvent): number => this.events.push(event);
    this.pipeline = asUsage(() => new Pipeline({ ...options, reportClean: true, debug: false, onRepair }));
  }

  get settings(): Settings {
    return this.pipeline.settings;
  }

  /** One reply at a time. With a `view` of its request, the pipeline may also adapt that, or put the tools in the prompt. */
  async play(request: TurnRequest, { parts, needs }: SavedReply, view?: RequestView): Promise<Played> {
    this.events = [];
    const attempts =
      view && new Attempts(view, this.settings, { name: "", memory: new AdaptationMemory().of(() => "") });
    const turn = this.pipeline.turn(request, { ...needs, holds: "whole", resender: "relay" }, undefined, attempts);
    const ending = await answered(driveWhole(turn, parts), askValidator);
    const calls: PlayedCall[] = [];
    for (const part of gather(ending.parts).content) {
      if (part.type !== "call") continue;
      const { outcome = "clean" } = part.record ?? {};
      const isSound = outcome === "clean" || outcome === "repaired";
      calls.push({ ...part, runs: isSound || (outcome !== "refused" && (await isAccepted(part, request.tools))) });
    }
    return { events: this.events, calls, text: textOfReply(ending.parts), ask: ending.ask };
  }
}

export function textOfReply(parts: readonly Part[]): string {
  return parts.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** Whether a tool takes this call as it stands. Its own validator decides where we have it, and else its JSON Schema. */
export async function isAccepted({ toolName, input }: ToolCall, tools: readonly ToolDefinition[]): Promise<boolean> {
  const tool = tools.find(({ name }) => name === toolName);
  const value = parseStrict(input);
  if (!tool || !isObject(value)) return false;
  const issues = await askValidator({ schema: tool.inputSchema, value: value as JsonValue });
  if (issues) return issues.length === 0;
  try {
    return new Checker(input.length).accepts(value, shapeOf(tool.inputSchema));
  } catch (error) {
    // It is too large for us to check, which is no fault in the call.
    if (error instanceof LimitError) return true;
    throw error;
  }
}
