import { isObject } from "../../json/value.js";
import { agree, type Mended, type Rule, type Site } from "./rule.js";

/** A user's rule replaced a value. */
export interface Act {
  readonly rule: Rule;
  readonly site: Site;
  readonly ran: Mended;
}

/** A user's rule is never fed its own output, even after another rule has wrapped that in a list or an object. */
export function hasActed(acts: readonly Act[], rule: Rule, { value, place }: Site): boolean {
  return acts.some(({ rule: actor, site, ran }) => {
    if (actor !== rule) return false;
    const hadParts = Array.isArray(site.value) || isObject(site.value);
    return site.place === place || !hadParts || agree(value, ran) || agree(value, site.value);
  });
}
