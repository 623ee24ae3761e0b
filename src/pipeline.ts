import { outputStage } from "./answers/stage.js";
import type { Check } from "./base/option-checks.js";
import { Calls } from "./driver/native-calls.js";
import type { HostNeeds } from "./driver/parts.js";
import type { Stages } from "./driver/stage.js";
import { Turn } from "./driver/turn.js";
import { TurnReporter } from "./driver/turn-reporter.js";
import type { RepairEvent, Tags } from "./events/event.js";
import { Reporter } from "./events/reporter.js";
import { resolveOptions, type Settings, type ToolRepairOptions } from "./options.js";
import { promptedStage } from "./prompted/stage.js";
import type { Attempts } from "./request/attempts.js";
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
      text: [promptedStage, leakStage(grammarSet(options.grammars)), outputStage(this.settings)],
    };
  }

  /** The same pipeline with other tags. A request may bring its own, and nothing else depends on them. */
  withTags(tags: Tags): Pipeline {
    const options = { ...this.settings.options, tags };
    const settings = { ...this.settings, options, reporter: new Reporter(options, this.settings.reporter.warned) };
    return Object.assign(Object.create(Pipeline.prototype), this, { settings });
  }

  /**
   * The driver for the response to one request. `listener` gets its events, beside `onRepair`. With `attempts`, the
   * driver can have the request adapted and sent again.
   */
  turn(request: TurnRequest, host: HostNeeds, listener?: (event: RepairEvent) => void, attempts?: Attempts): Turn {
    const { settings } = this;
    return new Turn(
      { settings, request, host, attempts, reporter: new TurnReporter(settings.reporter, request, listener) },
      this.stages,
    );
  }
}
