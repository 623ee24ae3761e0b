import { type Check, checkOptions, isString } from "../base/option-checks.js";
import type { RepairEvent } from "../events/event.js";
import { isRecord } from "../json/value.js";
import type { ToolRepairOptions } from "../options.js";
import { fileLog } from "./file-log.js";

/** The option of a host whose settings are a file, and so can't hold a listener. */
export interface LogOption {
  /** A file to append events to, for `tool-repair stats`. */
  log?: string;
}

export type LoggingOptions = ToolRepairOptions & LogOption;

export const LOG_CHECKS: Record<keyof LogOption, Check> = { log: ["the path of a file", isString] };

/** The options with a listener that writes to the file that `log` names. Check them with `LOG_CHECKS`. */
export function withLog<Options extends LoggingOptions>(options: Options): Options {
  if (!isRecord(options) || options.log === undefined) return options;
  checkOptions({ log: options.log }, LOG_CHECKS);
  const log = fileLog(options.log);
  const onRepair = (event: RepairEvent): unknown => Promise.all([log(event), options.onRepair?.(event)]);
  return { reportClean: true, ...options, onRepair };
}
