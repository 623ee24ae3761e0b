import { roleOf } from "../../schema/roles.js";
import { ARRAY, OBJECT, STRING } from "../../schema/shape.js";
import { OMIT, type Rule } from "../values/rule.js";
import { soleField } from "./root-list.js";

// Such a string is a failed attempt at the whole object, not one of its values.
const LOOKS_STRUCTURED = /^\s*(?:\{|\[\s*[{["']|"|```)|^\s*(?:undefined|\[object Object\])?$/;
// Words for the user, such as "Let me look", which are no command, path or id.
const SPEAKS = /^\p{Lu}[\p{Ll}'’]*,? |[。！？]$/u;

export const bareString: Rule = {
  id: "bare-string",
  advice: "Send the arguments as an object, with the field's name.",
  class: "keeps",
  on: "mismatch",
  fix(site) {
    const { value, shape, place, call } = site;
    if (place || typeof value !== "string" || !shape.admits(OBJECT) || LOOKS_STRUCTURED.test(value)) return undefined;
    const field = soleField(shape, shape.required.size > 0 ? STRING | ARRAY : STRING);
    if (field === undefined || namesAField(value, shape.declared)) return undefined;
    if (SPEAKS.test(value) && ["command", "path", "id"].includes(roleOf(field, shape.field(field)))) return undefined;
    const fitted = call.asField(site, field, value);
    return fitted === undefined || fitted === OMIT ? undefined : { value: { [field]: value } };
  },
};

/** The text holds something like `path=…` or `"path": …`. */
export function namesAField(text: string, fields: ReadonlySet<string>): boolean {
  for (const [, name] of text.matchAll(/(?<![\w-])([\w-]{1,64})["']? ?[:=]/g))
    if (fields.has(name as string)) return true;
  return false;
}
