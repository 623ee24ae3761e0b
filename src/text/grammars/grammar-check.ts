import { type Check, isString, listOf, optionError } from "../../base/option-checks.js";
import { isRecord } from "../../json/value.js";
import { BODY_TYPES } from "../../markup/bodies/index.js";
import type { Grammar } from "../../markup/grammar.js";
import { isStreamable } from "../../markup/patterns.js";
import { builtInGrammars } from "./index.js";

export const GRAMMAR_IDS: readonly string[] = [...new Set(builtInGrammars.map((grammar) => grammar.id))];

const FIELDS: readonly (keyof Grammar)[] = ["id", "open", "body", "after", "again", "at", "fenced"];
// These bodies hold arguments only, so the opener has to name the tool.
const NAMELESS: readonly unknown[] = ["json", "braces", "elements", "tags"];

export const GRAMMARS: Check = listOf("grammar ids or records { id, open, body }", (grammar) => {
  if (isString(grammar) && !GRAMMAR_IDS.includes(grammar)) {
    throw optionError(`grammars has no id "${grammar}". The ids are ${GRAMMAR_IDS.join(", ")}`);
  }
  if (!isRecord(grammar) || !isString(grammar.id)) return isString(grammar);
  const fault = faultIn(grammar);
  if (fault) throw optionError(`in the grammar "${grammar.id}", ${fault}`);
  return true;
});

function faultIn(grammar: Record<string, unknown>): string | undefined {
  const stray = Object.keys(grammar).find((key) => !FIELDS.some((field) => field === key));
  if (stray) return `there is no field "${stray}". The fields are ${FIELDS.join(", ")}`;
  const { open, after = open, again = open, at = "line", body } = grammar;
  if (at !== "line" && at !== "message") return 'at must be "line" or "message"';
  if (!isRecord(body) || !BODY_TYPES.some((type) => type === body.type)) {
    return `body.type must be one of ${BODY_TYPES.join(", ")}`;
  }
  const setting = faultInSettings(body);
  if (setting) return setting;
  const tags = body.type === "tags" && { "body.key": body.key, "body.valueEnd": body.valueEnd, "body.end": body.end };
  const wrong = Object.entries({ open, after, again, ...tags }).find(([, pattern]) => !isStreamable(pattern));
  if (wrong) return `${wrong[0]} must be a RegExp with no backreference, lookbehind or long lookahead`;
  const isNamed = (open as RegExp).source.includes("(?<name>") || !NAMELESS.includes(body.type);
  return isNamed ? undefined : "open must capture the tool's name as (?<name>…)";
}

function faultInSettings({
  type,
  token,
  root,
  nameKey = "name",
  argumentsKey = "arguments",
}: Record<string, unknown>): string | undefined {
  const isText = (value: unknown): boolean => isString(value) && value !== "";
  if (type === "elements" && !(isText(token) && isString(root))) return "body.token and body.root must be strings";
  const hasKeys = isText(nameKey) && isText(argumentsKey) && nameKey !== argumentsKey;
  return hasKeys ? undefined : "body.nameKey and body.argumentsKey must be two different strings";
}
