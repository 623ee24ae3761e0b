import type { Shape } from "./shape.js";

/** Where a value sits in a call's arguments. The root has no place. */
export interface Place {
  readonly parent: Place | undefined;
  readonly key: string | number;
  /** The shape of the object or array that holds it. */
  readonly within: Shape;
}

export function keysOf(place: Place | undefined): (string | number)[] {
  return place ? [...keysOf(place.parent), place.key] : [];
}

/** The name of the field that a value belongs to. An item goes by the name of its list. */
export function fieldName(place: Place | undefined): string {
  if (!place) return "";
  return typeof place.key === "string" ? place.key : fieldName(place.parent);
}

export function isOptional(place: Place | undefined): boolean {
  return (
    typeof place?.key === "string" && place.within.declared.has(place.key) && !place.within.required.has(place.key)
  );
}

export function pathText(keys: readonly (string | number)[]): string {
  let text = "";
  for (const [at, key] of keys.entries()) text += typeof key === "number" ? `[${key}]` : `${at > 0 ? "." : ""}${key}`;
  return text;
}

/** A path for events. Indexes are left out, and so are keys that the model made up and that may be data. */
export function anonymousPath(place: Place | undefined): string {
  if (!place) return "";
  const { parent, key, within } = place;
  if (typeof key === "number") return `${anonymousPath(parent)}[]`;
  const isName = within.declared.has(key) || (within.extraKeys !== "record" && /^[a-zA-Z_]{1,32}$/.test(key));
  return `${anonymousPath(parent)}${parent ? "." : ""}${isName ? key : "*"}`;
}

/** The shape at a place before a union was split into its alternatives. */
export function wholeShape(place: Place | undefined, shape: Shape): Shape {
  if (!place) return shape;
  return typeof place.key === "string" ? place.within.field(place.key) : place.within.item(place.key);
}
