import { isObject, type Json } from "../../json/value.js";
import { ARRAY, OBJECT, type Shape } from "../../schema/shape.js";
import { OMIT, type Rule } from "../values/rule.js";

export const rootList: Rule = {
  id: "root-list",
  advice: "Send the arguments as one object.",
  class: "keeps",
  on: "mismatch",
  fix(site) {
    const { value, shape, place, call } = site;
    if (place || !Array.isArray(value) || !shape.admits(OBJECT)) return undefined;
    const [first] = value;
    const field = soleField(shape, ARRAY);
    // `[{…}]` is the arguments in a list, unless its keys are those of the list's items.
    const keys = isObject(first) ? Object.keys(first) : [];
    const declaresOne = ({ declared }: Shape): boolean => keys.some((key) => declared.has(key));
    const isItem = field !== undefined && !declaresOne(shape) && declaresOne(shape.field(field).item(0));
    const isArguments = isObject(first) ? !isItem : typeof first === "string" && /^[\s"]*\{/.test(first);
    if (value.length === 1 && isArguments) return { value: first as Json };
    const fitted = field === undefined ? undefined : call.asField(site, field, value);
    return fitted === undefined || fitted === OMIT ? undefined : { value: { [field as string]: value } };
  },
};

/** The field that a lone value must be for: the only required one, or with none required, the only one of its type. */
export function soleField(shape: Shape, type: number): string | undefined {
  const takes = (field: string): boolean =>
    shape
      .field(field)
      .alternatives()
      .some((option) => option.admits(type));
  const fields = shape.required.size > 0 ? [...shape.required] : [...shape.declared].filter(takes);
  return fields.length === 1 ? fields.find(takes) : undefined;
}
