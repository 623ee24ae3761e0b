import { dirname, resolve } from "node:path";
import { fileLog } from "../../node/file-log.js";
import type { RepairEvent } from "../../pipeline/events.js";
import type { TurnRequest } from "../../pipeline/old/request.js";
import { resolveOptions, type Settings } from "../../pipeline/options.js";
import { ENTRY_TYPE, readEntry } from "./entry.js";
import type { Pi } from "./host.js";
import { indicator } from "./indicator.js";
import { messagesToSend } from "./request.js";
import { Responses } from "./responses.js";
import { settingsCommand } from "./settings-command.js";
import { DEFAULTS, PREFERENCE_CHECKS, type Preferences, readPreferences, settingsPath } from "./settings-file.js";
import { statsCommand } from "./stats.js";
import { tell } from "./tell.js";

/** The pi extension. pi calls it at start and on `/reload`. */
export default function toolRepair(pi: Pi): void {
  const path = settingsPath();
  const responses = new Responses();
  let preferences = DEFAULTS;
  try {
    preferences = readPreferences(path);
  } catch (error) {
    const message = `${(error as Error).message}\nTool repair is running with its defaults.`;
    pi.on("session_start", (_event, context) => tell(context, message, "warning"));
  }
  let settings = settingsFor(preferences, path, responses);

  pi.on("agent_start", () => responses.startRun());
  pi.on("context_with_system", ({ messages }, { model }) => {
    return { messages: messagesToSend(messages, settings, model?.id ?? "") };
  });
  pi.on("message_update", ({ assistantMessageEvent }) => responses.texts.push(assistantMessageEvent));
  // This is the last event before pi validates the calls, and so before it coerces them.
  pi.on("message_end", ({ message }) => {
    if (message.role === "toolResult") return { message: responses.withRecord(message) };
    if (message.role !== "assistant") return undefined;
    return { message: responses.repair(message, settings, requestFor(pi, message.model)) };
  });
  pi.on("turn_end", ({ entries, messageEntryId }, context) => {
    const { entry, retries } = responses.endTurn();
    if (entry) pi.appendEntry(ENTRY_TYPE, entry);
    if (!context.hasUI) for (const warning of entry?.warnings ?? []) tell(context, warning, "warning");
    if (!retries) return undefined;
    return {
      entries: [...entries, { type: "context_edit", targetId: messageEntryId, replacement: null }],
      continue: true,
    };
  });

  pi.registerEntryRenderer(ENTRY_TYPE, (stored, { expanded }, theme) => {
    const entry = readEntry(stored);
    return entry && indicator(entry, { ...preferences, showNotes: preferences.showNotes || expanded }, theme);
  });
  pi.registerCommand("repair-stats", statsCommand);
  pi.registerCommand(
    "repair-settings",
    settingsCommand(path, (changed) => {
      preferences = changed;
      settings = settingsFor(changed, path, responses);
    }),
  );
}

function settingsFor(preferences: Preferences, path: string, responses: Responses): Settings {
  const log = preferences.log === undefined ? undefined : fileLog(resolve(dirname(path), preferences.log));
  const onRepair = (event: RepairEvent): unknown => {
    responses.report(event);
    return log?.(event);
  };
  return resolveOptions({ reportClean: log !== undefined, ...preferences, onRepair }, PREFERENCE_CHECKS);
}

function requestFor(pi: Pi, modelId: string): TurnRequest {
  const active = new Set(pi.getActiveTools());
  const tools = pi.getAllTools().filter(({ name }) => active.has(name));
  return { modelId, tools: tools.map(({ name, parameters }) => ({ name, inputSchema: parameters })) };
}
