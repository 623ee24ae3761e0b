import { outputStage } from "./answers/stage.js";
import type { Check } from "./base/option-checks.js";
import type { ToolDefinition } from "./base/tool.js";
import { Calls } from "./driver/native-calls.js";
import type { HostNeeds } from "./driver/parts.js";
import type { Stages } from "./driver/stage.js";
import { Turn } from "./driver/turn.js";
import { TurnReporter } from "./driver/turn-reporter.js";
import type { RepairEvent } from "./events/event.js";
import { replaysText, resolveOptions, type Settings, type ToolRepairOptions } from "./options.js";
import { planEdits, type Recall } from "./request/history/edits.js";
import type { Edits, PastItem, Step } from "./request/history/past.js";
import type { TurnRequest } from "./request/request.js";
import { GRAMMARS } from "./text/grammars/grammar-check.js";
import { grammarSet } from "./text/grammars/grammar-set.js";
import { leakStage } from "./text/stage.js";

/** The driver with every stage, under one set of options. It keeps nothing from one request to the next. */
export class Pipeline {
  readonly settings: Settings;
  private readonly stages: Stages;

  /** Throws for a wrong option. `extra` names the options that an entry point adds. */
  constructor(options: ToolRepairOptions, extra: Record<string, Check> = {}, warned?: Set<string>) {
    this.settings = resolveOptions(options, { grammars: GRAMMARS, ...extra }, warned);
    this.stages = {
      calls: (context) => new Calls(context),
      text: [leakStage(grammarSet(options.grammars)), outputStage(this.settings)],
    };
  }

  /** The driver for the response to one request. `listener` gets its events, beside `onRepair`. */
  turn(request: TurnRequest, host: HostNeeds, listener?: (event: RepairEvent) => void): Turn {
    const { settings } = this;
    return new Turn(
      { settings, request, host, reporter: new TurnReporter(settings.reporter, request, listener) },
      this.stages,
    );
  }

  /** What to change in the outgoing copy of a history. */
  edits(
    items: readonly PastItem[],
    steps: readonly Step[],
    modelId: string,
    recall?: Recall,
    tools: readonly ToolDefinition[] = [],
  ): Edits {
    const { settings } = this;
    if (settings.observe) return new Map();
    const mends = settings.history === "repair";
    return planEdits(
      items,
      steps,
      { modelId, tools, notes: settings.notes, mends, replaysText: replaysText(settings, modelId) },
      recall,
    );
  }
}
