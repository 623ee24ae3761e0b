import { isString } from "../base/option-checks.js";
import type { RepairEvent } from "../pipeline/events.js";
import { resolveOptions, type Settings, type ToolRepairOptions } from "../pipeline/options.js";
import { fileLog } from "./file-log.js";

/** The options of a host whose settings are a file, and so can't hold a listener. */
export interface LoggingOptions extends ToolRepairOptions {
  /** A file to append events to, for `tool-repair stats`. */
  log?: string;
}

export function settingsWithLog(options: LoggingOptions = {}): Settings {
  const settings = resolveOptions(options, { log: ["the path of a file", isString] });
  const { log: path, ...rest } = options;
  if (path === undefined) return settings;
  const log = fileLog(path);
  const onRepair = (event: RepairEvent): unknown => Promise.all([log(event), rest.onRepair?.(event)]);
  return resolveOptions({ reportClean: true, ...rest, onRepair });
}
