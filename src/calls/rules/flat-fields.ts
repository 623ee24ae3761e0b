import { isEmpty, isObject, type JsonObject, merge, own, valuesInBoth, without } from "../../json/value.js";
import { ARRAY, NULL, OBJECT, type Shape } from "../../schema/shape.js";
import { quote } from "../messages/wording.js";
import { isCondition } from "../safety/selectors.js";
import { meaningOf } from "../values/aliases.js";
import { type Fix, hasWrongKeys, OMIT, type Rule, type Site } from "../values/rule.js";

interface Home {
  readonly field: string;
  readonly inList: boolean;
  readonly keys: readonly string[];
}

// Each key is tried against each field.
const MAX_STRAYS = 64;
const HOLDS_CHANGES = /^(?:changes|updates?|patch|set|new_?values)$/i;
// The objects made here. Their keys are never nested again, which in a recursive schema would have no end.
const made = new WeakSet<JsonObject>();

export const flatFields: Rule = {
  id: "flat-fields",
  advice: "Nest fields as the schema does.",
  class: "keeps",
  on: "strays",
  fix(site) {
    const { value: object, shape, call } = site;
    if (site.strays.length > MAX_STRAYS || made.has(object) || !hasWrongKeys(site)) return undefined;
    // A key that could mean one of the object's own fields is not known to be a nested one.
    const strays = site.strays.filter((key) => meaningOf(key, shape, call.aliases).fields.length === 0);
    const homes = [...shape.declared].flatMap((field) => homesIn(field, strays, site));
    for (const home of homes) {
      const fix = hasRival(home, homes, shape) ? undefined : moveInto(home, site);
      if (fix) return fix;
    }
    return undefined;
  },
};

function homesIn(field: string, strays: readonly string[], { shape, call }: Site<JsonObject>): Home[] {
  const knows = (nested: Shape, key: string): boolean =>
    nested.admits(OBJECT) && (nested.declared.has(key) || meaningOf(key, nested, call.aliases).fields.length > 0);
  const options = shape.field(field).alternatives();
  const items = options.filter((option) => option.admits(ARRAY)).flatMap((list) => list.item(0).alternatives());
  const home = (nested: readonly Shape[], inList: boolean): Home => {
    return { field, inList, keys: strays.filter((key) => nested.some((option) => knows(option, key))) };
  };
  return [home(options, false), home(items, true)].filter(({ keys }) => keys.length > 0);
}

/** Another field declares one of the keys too, or could take any key. */
function hasRival({ field, keys }: Home, homes: readonly Home[], shape: Shape): boolean {
  if (homes.some((other) => other.field !== field && other.keys.some((key) => keys.includes(key)))) return true;
  return [...shape.declared].some((other) => other !== field && takesAnyKey(other, shape.field(other)));
}

function takesAnyKey(field: string, shape: Shape): boolean {
  const options = shape.alternatives().filter((option) => option.types !== NULL);
  // A filter may be about any field, unless it lists the only ones that it takes. A `query` is mostly words.
  if (isCondition(field) && field !== "query") return options.some((option) => option.extraKeys !== "closed");
  return options.some((option) => option.admits(OBJECT) && ["record", "open"].includes(option.extraKeys));
}

function moveInto({ field, inList, keys }: Home, site: Site<JsonObject>): Fix | undefined {
  const { value: object, call } = site;
  const sent = own(object, field);
  const existing = sent ?? {};
  if (!isObject(existing) || (inList && !isEmpty(existing))) return undefined;
  // Beside the changes that were sent, `email` may say whom to change and not what.
  if (!isEmpty(existing) && HOLDS_CHANGES.test(field)) return undefined;
  const moved = Object.fromEntries(keys.map((key) => [key, object[key] ?? null]));
  const nested = merge(existing, moved);
  if (!nested) return undefined;
  made.add(nested);
  const value = inList ? [nested] : nested;
  const fitted = call.asField(site, field, value);
  if (fitted === undefined || fitted === OMIT) return undefined;
  return {
    value: { ...without(object, keys), [field]: value },
    makesList: inList,
    copies: valuesInBoth(existing, moved),
    // A placeholder held the place of what is now there.
    labels: sent !== undefined && isEmpty(sent) ? [sent] : [],
    changes: [`sent ${keys.slice(0, 5).map(quote).join(", ")} at the top, ran with them inside ${quote(field)}`],
  };
}
