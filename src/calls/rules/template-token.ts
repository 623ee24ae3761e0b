import { isObject, type Json } from "../../json/value.js";
import { meets } from "../../schema/bounds.js";
import { fieldName } from "../../schema/place.js";
import { isProse, roleOf } from "../../schema/roles.js";
import { TEMPLATE_TOKEN } from "../values/aliases.js";
import { convert, type Rule } from "../values/rule.js";

const LEADING = /^(?:<\/?arg_(?:key|value)>|<\|"\|>){1,3}/;
const TRAILING = /(?:<\/?arg_(?:key|value)>>?|<\|"\|>){1,3}(?:\n?<\/tool_call>)?\n?$/;
const LONGEST_TAIL = 60;

export const templateToken: Rule = {
  id: "template-token",
  advice: "Keep chat-template tokens out of values.",
  class: "keeps",
  on: "string",
  fix({ value, shape, place, call }) {
    if (!value.startsWith("<") && !value.endsWith(">") && !value.endsWith(">\n")) return undefined;
    const inner = withoutEdgeTokens(value);
    if (inner === undefined) return undefined;
    const quirk = value.includes('<|"|>') ? "quote-tokens" : "arg-tags";
    if (!call.hasQuirk(quirk) && meets(value, shape)) return undefined;
    // A pair of tags round prose is a document that quotes them.
    const isBalanced = value.startsWith("<arg_") && !value.endsWith(inner);
    return isBalanced && isProse(roleOf(fieldName(place), shape)) ? undefined : convert(value, inner);
  },
};

/** Whether a string anywhere in the value still has a token at its edge. */
export function holdsEdgeToken(value: Json): boolean {
  if (typeof value === "string") return withoutEdgeTokens(value) !== undefined;
  return (Array.isArray(value) || isObject(value)) && Object.values(value).some(holdsEdgeToken);
}

/** The text between the tokens at its edges. Nothing, if it has none there, or more inside. */
export function withoutEdgeTokens(text: string): string | undefined {
  const start = LEADING.exec(text)?.[0].length ?? 0;
  const tail = TRAILING.exec(text.slice(-LONGEST_TAIL))?.[0].length ?? 0;
  const inner = text.slice(start, text.length - tail);
  return inner === "" || inner === text || TEMPLATE_TOKEN.test(inner) ? undefined : inner;
}
