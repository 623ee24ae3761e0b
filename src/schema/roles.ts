import type { Shape } from "./shape.js";

/** What a string field holds, as far as its name and description tell. */
export type Role = "path" | "id" | "content" | "text" | "edit" | "command" | "query" | "version" | "other";

// Tested in order against a field's name, written as lower-case words.
const BY_NAME: readonly (readonly [Role, RegExp])[] = [
  ["edit", /^(?:old|new)(?: (?:text|string|str|content|value))?$|^replace(?:ment)?$/],
  ["query", /\b(?:pattern|regexp?|glob|expression|quer(?:y|ie)|search|filter|q)s?$/],
  ["command", /\b(?:command|cmd|cmdline|command line|shell)s?$/],
  ["version", /\b(?:version|range|semver)s?$/],
  ["content", /\b(?:contents?|body|file text|payload|json|data)$/],
  ["text", /\b(?:text|script|markdown|html|message|prompt|description|patch|diff|sql|note|comment)s?$/],
  // `country_code` is no program.
  ["text", /(?:^|\b(?:source|python|py|js|javascript|typescript|ts|shell|bash|sql|html|new|old|cell) )code$/],
  ["path", /\b(?:path|file|(?:file|path|dir) ?name|filepath|dir|director(?:y|ie)|folder|cwd|workdir)s?$/],
  ["id", /\b(?:id|uuid|guid|identifier)s?$/],
];
const DESCRIBES_QUERY = /\b(?:regexp?|regular expression|glob)\b/i;
const DESCRIBES_PATH = /^(?:(?:the|an?|absolute|relative|full|source|target|destination|file) ){0,4}path\b/i;
const DESCRIBES_CODE = /\b(?:source code|code to (?:run|execute))\b/i;

export function roleOf(name: string, { description }: Shape): Role {
  const words = wordsOf(name.slice(-60)).join(" ");
  const role = BY_NAME.find(([, pattern]) => pattern.test(words))?.[0] ?? "other";
  if (role !== "other" && role !== "path" && role !== "id") return role;
  if (DESCRIBES_QUERY.test(description)) return "query";
  if (role !== "other") return role;
  if (DESCRIBES_PATH.test(description)) return "path";
  return DESCRIBES_CODE.test(description) ? "text" : "other";
}

/** Free text, in which markup, commas and line breaks are data. */
export function isProse(role: Role): boolean {
  return role === "content" || role === "text" || role === "edit";
}

const ONE_WORD = /^[a-z]+$/;

export function wordsOf(name: string): string[] {
  if (ONE_WORD.test(name)) return [name];
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[\s_.-]+/)
    .filter(Boolean);
}

/** A name with its case style taken away: `dryRun`, `dry_run` and `Dry-Run` fold alike. */
export function fold(name: string): string {
  return name.toLowerCase().replace(/[\s_.-]+/g, "");
}
