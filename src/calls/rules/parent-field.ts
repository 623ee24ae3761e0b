import { equal, isObject, type Json, type JsonObject, own, without } from "../../json/value.js";
import { roleOf } from "../../schema/roles.js";
import { ARRAY, OBJECT, type Shape } from "../../schema/shape.js";
import { quote } from "../messages/wording.js";
import { meaningOf } from "../values/aliases.js";
import { convert, type Fix, hasWrongKeys, type Rule, type Site } from "../values/rule.js";
import { parseContainer } from "./stringified.js";

/** A field of the object that holds a list of objects. */
interface ListField {
  readonly field: string;
  readonly items: readonly JsonObject[];
  readonly itemShape: Shape;
  /** One object came in place of the list. */
  readonly isLone: boolean;
}

export const parentField: Rule = {
  id: "parent-field",
  advice: "Send a field once, where the schema has it, and not inside the items of a list.",
  class: "keeps",
  on: "object",
  fix(site) {
    if (site.call.isValid) return undefined;
    for (const field of site.keys) {
      const list = listAt(field, site);
      const fix = list && liftFrom(list, site);
      if (fix) return fix;
    }
    return undefined;
  },
};

/** Reads the list as `stringified` and `wrap-in-list` would, since those act only later, on the field itself. */
function listAt(field: string, site: Site<JsonObject>): ListField | undefined {
  const { value: object, shape, call } = site;
  const listShape = soleAlternative(shape.field(field), ARRAY);
  const itemShape = listShape && soleAlternative(listShape.item(0), OBJECT);
  if (!itemShape || itemShape.extraKeys === "record" || itemShape.extraKeys === "open") return undefined;
  const sent = object[field] ?? null;
  if (typeof sent === "string" && !mayHoldField(field, sent, site)) return undefined;
  if (!Array.isArray(sent) && call.accepts(sent, shape.field(field))) return undefined;
  const opened = typeof sent === "string" ? parseContainer(sent, call) : sent;
  const items = Array.isArray(opened) ? opened : [opened];
  return items.every(isObject) ? { field, items, itemShape, isLone: items !== opened } : undefined;
}

/** A field is missing, or the text names another that was sent. Any other text isn't worth reading twice. */
function mayHoldField(list: string, text: string, site: Site<JsonObject>): boolean {
  return hasWrongKeys(site) || site.keys.some((key) => key !== list && text.includes(key));
}

function soleAlternative(shape: Shape, type: number): Shape | undefined {
  if (!shape.branches) return shape.admits(type) ? shape : undefined;
  const [only, rival] = shape.alternatives().filter((option) => option.admits(type));
  return rival ? undefined : only;
}

function liftFrom(list: ListField, site: Site<JsonObject>): Fix | undefined {
  let tried: Set<string> | undefined;
  for (const item of list.items) {
    for (const key of Object.keys(item)) {
      if (list.itemShape.declared.has(key) || tried?.has(key)) continue;
      tried ??= new Set();
      tried.add(key);
      const home = homeOf(key, list, site);
      if (home !== undefined) return lift(key, home, list, site);
    }
  }
  return undefined;
}

/** The outer object's field that an item's key means, if it can't mean one of the item's own. */
function homeOf(key: string, { field, itemShape }: ListField, site: Site<JsonObject>): string | undefined {
  const { shape, call } = site;
  // Where the item lets the key through and nothing is missing, the input is valid as it is.
  if (itemShape.extraKeys !== "closed" && !hasWrongKeys(site)) return undefined;
  if (meaningOf(key, itemShape, call.aliases).fields.length > 0) return undefined;
  const { fields, byAlias } = meaningOf(key, shape, call.aliases);
  const [home] = fields;
  if (home === undefined || fields.length > 1 || home === field) return undefined;
  // An item's `text` or `data` is more likely its own than the outer `content`.
  return byAlias && roleOf(home, shape.field(home)) !== "path" ? undefined : home;
}

function lift(key: string, home: string, { field, items, isLone }: ListField, site: Site<JsonObject>): Fix | undefined {
  const { value: object, shape } = site;
  const carried = items.filter((item) => Object.hasOwn(item, key)).map((item): Json => item[key] ?? null);
  const isCopy = Object.hasOwn(object, home);
  const value = (isCopy ? own(object, home) : carried[0]) ?? null;
  if (!carried.every((other) => equal(other, value))) return undefined;
  // An optional setting on some of the items would come to hold for all of them.
  if (!isCopy && !shape.required.has(home) && carried.length < items.length) return undefined;
  const ran = isCopy ? "without the copy" : `with it as ${quote(home)} beside the list`;
  return {
    ...convert(object[field] ?? null, [...items]),
    value: { ...object, [field]: items.map((item) => without(item, [key])), [home]: value },
    makesList: isLone,
    copies: isCopy ? carried : carried.slice(1),
    changes: [`sent ${quote(key)} inside ${quote(field)}, ran ${ran}`],
  };
}
