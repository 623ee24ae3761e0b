import { isEmpty } from "../../json/value.js";
import { isOptional, wholeShape } from "../../schema/place.js";
import { NULL, NUMBER, type Shape } from "../../schema/shape.js";
import { isNullWord, OMIT, type Rule } from "../values/rule.js";

export const absentValue: Rule = {
  id: "absent-value",
  advice: "Leave out optional fields that you don't need.",
  class: "drops",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (!isOptional(place)) return undefined;
    const drops = [{ place, value }];
    // A blank amount is one that the model doesn't know, and a refund with no amount refunds everything.
    const takesNumber = (option: Shape): boolean => option.admits(NUMBER);
    if (value === "" && wholeShape(place, shape).alternatives().some(takesNumber)) {
      return { value: OMIT, class: "infers", drops };
    }
    if (isEmpty(value) && !Array.isArray(value)) return { value: OMIT, drops };
    // Where null is allowed, the word may mean "clear it" as well as "unset", unless null is the default.
    const meansAbsent = isNullWord(value) && (!shape.admits(NULL) || shape.defaultValue === null);
    return meansAbsent ? { value: OMIT, class: "infers", drops } : undefined;
  },
};
