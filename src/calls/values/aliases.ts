import { type Json, numberOf } from "../../json/value.js";
import { fold } from "../../schema/roles.js";
import type { Shape } from "../../schema/shape.js";

/** A field's name, and the other names that models send for it. */
export type Aliases = Readonly<Record<string, readonly string[]>>;

/** For each folded name, the folded names that it may stand for. */
export type AliasTable = ReadonlyMap<string, ReadonlySet<string>>;

const GROUPS = [
  "path file_path pathname absolute_path file_absolute_path target_file file directory directory_path dir folder",
  "content contents file_content text body data",
  "old_text old_string old_str old old_value old_content from search",
  "new_text new_string new_str new new_value new_content to replace replacement",
  "pattern query q regex search expression text",
  "command cmd cmdline command_line shell script",
  "cwd workdir working_dir working_directory",
  "offset start",
  "limit max",
  "glob glob_pattern",
  "ignore_case case_insensitive ic",
  "context ctx",
].map((group) => group.split(" ").map(fold));

// These mean too many things to be the target of a rename.
const LOOSE = new Set(["from", "to", "data", "name", "text"]);
const FOR_REQUIRED_PATTERN = new Set(["glob", "include", "name", "filename"]);
// With these values the key says how to act, and is not the command or the new text.
const SETTINGS = new Map([
  ["shell", /^(?:\/[\w/]{1,32}\/)?(?:(?:ba|z|da|fi)?sh|cmd|powershell|pwsh|python3?|node|true|false)$/i],
  ["replace", /^(?:true|false|all|first|once)$/i],
]);

export function aliasTable(...custom: (Aliases | undefined)[]): AliasTable {
  const table = new Map<string, Set<string>>();
  const link = (names: readonly string[], targets: readonly string[]): void => {
    for (const name of names.map(fold)) table.set(name, new Set([...(table.get(name) ?? []), ...targets.map(fold)]));
  };
  const firm = (names: readonly string[]): string[] => names.filter((name) => !LOOSE.has(name));
  for (const group of GROUPS) link(group, firm(group));
  for (const [field, others] of custom.flatMap((aliases) => Object.entries(aliases ?? {}))) {
    link([field, ...others], [field, ...firm(others)]);
  }
  return table;
}

export interface Meaning {
  /** The declared fields that the key may stand for. */
  readonly fields: readonly string[];
  readonly byAlias: boolean;
}

/** What an undeclared key may mean. Another spelling of a declared field rules out every alias. */
export function meaningOf(key: string, shape: Shape, aliases: AliasTable): Meaning {
  const declared = foldedFields(shape);
  const name = fold(withoutDebris(key));
  const spelt = declared.get(name);
  if (spelt) return { fields: spelt, byAlias: false };
  let fields: string[] = [];
  for (const target of aliases.get(name) ?? []) fields.push(...(declared.get(target) ?? []));
  // Beside a field for the command, an optional `shell` is the program that runs it.
  if (fields.length > 1 && !shape.required.has("shell")) fields = fields.filter((field) => field !== "shell");
  if (FOR_REQUIRED_PATTERN.has(name) && shape.required.has("pattern")) fields.push("pattern");
  return { fields, byAlias: true };
}

/** Whether a value is of the kind that a built-in group is about. `from: 3` is a line number, not old text. */
export function suitsGroup(key: string, field: string, sent: Json, fitted: Json): boolean {
  const [from, to] = [fold(key), fold(field)];
  const group = GROUPS.find((names) => names.includes(from) && names.includes(to))?.[0];
  if (group === undefined || group === "ignorecase") return true;
  if (group === "offset" || group === "limit") return typeof fitted !== "string";
  if (typeof sent === "string" && SETTINGS.get(from)?.test(sent)) return false;
  const isQuotedNumber = numberOf(sent) !== undefined && typeof fitted === "string";
  return typeof fitted !== "boolean" && !(isQuotedNumber && LOOSE.has(from));
}

/** A file is not a directory. For a field that is only called `path`, its description or the tool's name says which. */
export function isOtherKindOfPath(key: string, field: string, { description }: Shape, toolName: string): boolean {
  const sent = kindOfPath(key);
  if (sent === undefined) return false;
  const wanted = kindOfPath(field) ?? kindOfPath(description) ?? kindOfPath(toolName);
  return (sent === "file" && wanted === "directory") || (sent === "directory" && wanted === "file");
}

/** A name or a glob of files is no pattern for text, and a regular expression is no glob. */
export function isOtherKindOfPattern(key: string, field: string, shape: Shape): boolean {
  if (field !== "pattern") return false;
  const { description } = shape.field(field);
  const [isRegex, isGlob] = [/\b(?:regexp?|regular expression)/i.test(description), /\bglob/i.test(description)];
  if (fold(key) === "regex") return isGlob && !isRegex;
  const replacesText = [...shape.declared].some((name) => /^(?:replace|new)/i.test(name));
  return FOR_REQUIRED_PATTERN.has(fold(key)) && replacesText;
}

// Each as a word in any case style. A plural doesn't count: `list_files` takes a directory.
const FILE = /(?:(?<![a-zA-Z])file|File|FILE)(?:name|path)?(?![a-zS])/;
const DIRECTORY = /(?:(?<![a-zA-Z])(?:(?:rm|mk)?dir|folder)|Dir|Folder|DIR|FOLDER)(?:ectory)?(?:path)?(?![a-z])/;

function kindOfPath(text: string): "file" | "directory" | "either" | undefined {
  const isDirectory = DIRECTORY.test(text);
  if (FILE.test(text)) return isDirectory ? "either" : "file";
  return isDirectory ? "directory" : undefined;
}

export const TEMPLATE_TOKEN = /<\/?arg_(?:key|value)>|<\|"\|>|<escape>/;
const DEBRIS = new RegExp(`${TEMPLATE_TOKEN.source}|^<?parameter(?: name)?=|["'\`“”‘’]|(?:[:>]|\\[\\])$`, "g");

function withoutDebris(key: string): string {
  return key.replace(DEBRIS, "");
}

const foldedByShape = new WeakMap<Shape, Map<string, string[]>>();

function foldedFields(shape: Shape): Map<string, string[]> {
  let folded = foldedByShape.get(shape);
  if (!folded) {
    folded = new Map();
    for (const field of shape.declared) folded.set(fold(field), [...(folded.get(fold(field)) ?? []), field]);
    folded.delete("");
    foldedByShape.set(shape, folded);
  }
  return folded;
}
