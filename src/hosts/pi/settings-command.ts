import { ASK_MODES, LEAK_MODES } from "../../options.js";
import type { Context, SlashCommand } from "./host.js";
import { type Preferences, readPreferences, savePreference } from "./settings-file.js";
import { tell } from "./tell.js";

const SWITCH = ["on", "off"] as const;
const MENU = [
  {
    name: "leakedCalls",
    values: LEAK_MODES,
    about: "a call printed as text: ask again, remove it, run it, or leave it",
  },
  { name: "indicator", values: SWITCH, about: "mark repaired calls" },
  { name: "showNotes", values: SWITCH, about: "show the note's text under the mark" },
  { name: "notes", values: SWITCH, about: "tell the model what was repaired" },
  { name: "strict", values: SWITCH, about: "refuse a call that can't be repaired" },
  { name: "askAgain", values: ASK_MODES, about: "when to send a second request" },
] as const;
const USAGE = `Use /repair-settings NAME VALUE, with ${MENU.map(({ name, values }) => `${name} ${values.join("|")}`).join(", ")}.`;

/** `/repair-settings` opens a menu, and `/repair-settings NAME VALUE` changes one setting. */
export function settingsCommand(path: string, apply: (preferences: Preferences) => void): SlashCommand {
  function change(words: readonly string[], context: Context): void {
    const [name, value = ""] = words;
    const item = MENU.find((known) => known.name === name);
    if (words.length !== 2 || !item?.values.some((known) => known === value)) throw new Error(USAGE);
    savePreference(path, item.name, item.values === SWITCH ? value === "on" : value);
    apply(readPreferences(path));
    tell(context, `Saved: ${name} is ${value}.`);
  }

  async function menu(context: Context): Promise<void> {
    for (;;) {
      const rows = rowsFor(readPreferences(path));
      if (!context.hasUI) return tell(context, rows.join("\n"));
      const item = MENU[rows.indexOf((await context.ui.select("Tool repair settings", rows)) ?? "")];
      if (!item) return;
      const value = await context.ui.select(`${item.name} (${item.about})`, [...item.values]);
      if (value !== undefined) change([item.name, value], context);
    }
  }

  return {
    description: "Change how tool calls are repaired",
    async handler(args, context) {
      try {
        if (args.trim() === "") await menu(context);
        else change(args.trim().split(/\s+/), context);
      } catch (error) {
        tell(context, (error as Error).message, "error");
      }
    },
  };
}

function rowsFor(preferences: Preferences): string[] {
  return MENU.map(({ name, about }) => `${name.padEnd(13)}${wordFor(preferences[name]).padEnd(14)}${about}`);
}

function wordFor(value: string | boolean | undefined): string {
  if (typeof value === "string") return value;
  return value ? "on" : "off";
}
