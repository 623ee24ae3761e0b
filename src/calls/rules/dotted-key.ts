import { isObject, type Json, type JsonObject, without } from "../../json/value.js";
import { quote } from "../messages/wording.js";
import { meaningOf } from "../values/aliases.js";
import { hasWrongKeys, type Rule, type Site } from "../values/rule.js";
import { indexedItems } from "./index-keys.js";

const PATH = /^[^.[\]]+(?:\.[^.[\]]+|\[[^.[\]]+\])+$/;
const FORBIDDEN = /^(?:__proto__|constructor|prototype)$/;

export const dottedKey: Rule = {
  id: "dotted-key",
  advice: "Send nested objects and arrays, not paths as keys.",
  class: "keeps",
  on: "strays",
  fix(site) {
    const paths = site.strays.filter((key) => isPathInto(key, site));
    if (paths.length === 0 || !hasWrongKeys(site)) return undefined;
    const root = without(site.value, paths);
    // The objects made here, each with its holder. Only these may be written to, or turned into lists.
    const made = new Map<JsonObject, [JsonObject, string]>();
    for (const path of paths) {
      if (!insert(root, segmentsOf(path), site.value[path] ?? null, made)) return undefined;
    }
    for (const [object, [holder, key]] of [...made].reverse()) holder[key] = indexedItems(object) ?? object;
    return { value: root, changes: paths.map((path) => `sent the key ${quote(path)}, ran with it nested`) };
  },
};

const segmentsOf = (path: string): string[] => path.split(/[.[\]]+/).filter(Boolean);

function isPathInto(key: string, { shape, call }: Site): boolean {
  if (key.length > 1000 || !PATH.test(key)) return false;
  const segments = segmentsOf(key);
  if (segments.length > call.maxDepth || segments.some((segment) => FORBIDDEN.test(segment))) return false;
  const head = segments[0] as string;
  return shape.declared.has(head) || meaningOf(head, shape, call.aliases).fields.length === 1;
}

function insert(
  root: JsonObject,
  segments: string[],
  value: Json,
  made: Map<JsonObject, [JsonObject, string]>,
): boolean {
  const last = segments.pop() as string;
  let holder = root;
  for (const key of segments) {
    const existing = Object.hasOwn(holder, key) ? holder[key] : {};
    if (!isObject(existing)) return false;
    const next = made.has(existing) ? existing : { ...existing };
    made.set(next, [holder, key]);
    holder[key] = next;
    holder = next;
  }
  if (Object.hasOwn(holder, last)) return false;
  holder[last] = value;
  return true;
}
