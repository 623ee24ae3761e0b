import { dirname, resolve } from "node:path";
import type { ToolDefinition } from "../../base/tool.js";
import { withLog } from "../../node/log-option.js";
import { Pipeline } from "../../pipeline.js";
import { ENTRY_TYPE, readEntry } from "./entry.js";
import type { Pi } from "./host.js";
import { indicator } from "./indicator.js";
import { Run } from "./run.js";
import { settingsCommand } from "./settings-command.js";
import { DEFAULTS, PREFERENCE_CHECKS, type Preferences, readPreferences, settingsPath } from "./settings-file.js";
import { statsCommand } from "./stats.js";
import { tell } from "./tell.js";

/** The pi extension. pi calls it at start and on `/reload`. */
export default function toolRepair(pi: Pi): void {
  const path = settingsPath();
  let preferences = DEFAULTS;
  let complaint: string | undefined;
  try {
    preferences = readPreferences(path);
  } catch (error) {
    complaint = `${(error as Error).message}\nTool repair is running with its defaults.`;
  }
  let pipeline = pipelineFor(preferences, path);
  // It is replaced for each session and each prompt, so that nothing of one can reach another.
  let run = new Run();

  pi.on("session_start", (_event, context) => {
    run = new Run();
    if (complaint) tell(context, complaint, "warning");
  });
  pi.on("agent_start", () => {
    run = new Run();
  });
  pi.on("context_with_system", ({ messages }, { model }) => {
    return { messages: run.messagesToSend(messages, pipeline, model?.id ?? "") };
  });
  pi.on("message_update", ({ assistantMessageEvent }) => run.texts.push(assistantMessageEvent));
  // This is the last event before pi validates the calls, and so before it coerces them.
  pi.on("message_end", ({ message }, { model }) => {
    if (message.role === "toolResult") return { message: run.withRecord(message) };
    if (message.role !== "assistant") return undefined;
    const { model: modelId, provider } = message;
    const request = { modelId, provider, tools: activeTools(pi), maxOutputTokens: model?.maxTokens };
    return { message: run.repair(message, pipeline, request) };
  });
  pi.on("turn_end", ({ entries, messageEntryId }, context) => {
    const entry = run.takeEntry();
    if (entry) pi.appendEntry(ENTRY_TYPE, entry);
    if (!context.hasUI) for (const warning of entry?.warnings ?? []) tell(context, warning, "warning");
    if (!run.isAsking) return undefined;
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
      pipeline = pipelineFor(changed, path);
    }),
  );
}

function pipelineFor(preferences: Preferences, path: string): Pipeline {
  const log = preferences.log === undefined ? undefined : resolve(dirname(path), preferences.log);
  return new Pipeline(withLog(log === undefined ? preferences : { ...preferences, log }), PREFERENCE_CHECKS);
}

function activeTools(pi: Pi): ToolDefinition[] {
  const active = new Set(pi.getActiveTools());
  const tools = pi.getAllTools().filter(({ name }) => active.has(name));
  return tools.map(({ name, parameters, annotations }) => ({ name, inputSchema: parameters, annotations }));
}
