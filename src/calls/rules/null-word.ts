import { isOptional, wholeShape } from "../../schema/place.js";
import { NULL, STRING } from "../../schema/shape.js";
import { convert, isNullWord, type Rule } from "../values/rule.js";

export const nullWord: Rule = {
  id: "null-word",
  advice: "Write null without quotes.",
  class: "keeps",
  on: "mismatch",
  fix({ value, shape, place }) {
    if (!isNullWord(value) || !shape.admits(NULL)) return undefined;
    // In a union this ties with dropping an optional field, which declines as it should.
    if (isOptional(place) && shape.types !== NULL) return undefined;
    // Where some strings are welcome, the word may be one that the model meant.
    const mayBeText = wholeShape(place, shape)
      .alternatives()
      .some((option) => option.admits(STRING));
    return { ...convert(value, null), class: mayBeText ? "infers" : "keeps" };
  },
};
