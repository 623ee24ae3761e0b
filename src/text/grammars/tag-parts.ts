import type { TagsBody } from "../../markup/grammar.js";
import { GAP, NAME_CHARACTER, QUOTE } from "../../markup/parts.js";
import { re } from "../../markup/patterns.js";

export const NAME_ATTRIBUTE = re`${GAP}name = ${QUOTE}(?<name>[^"'“”<>\n]{1,128})${QUOTE}`;

const BARS = /[｜|‖ ]{0,7}/;
/** At least one bar, since `<DSML>` alone is a directory service's XML. */
export const DSML = re`[ ]?(?:[｜|‖]${BARS}DSML|DSML[ ]?[｜|‖])${BARS}`;
/** What is left when the server ate the `<`. */
export const DSML_WITHOUT_BRACKET = /｜{1,2}DSML｜{1,2} ?/;

/** Each value in an element that has its key's name. */
export const CHILD_ELEMENTS: Omit<TagsBody, "end"> = {
  type: "tags",
  key: re`<(?<key>${NAME_CHARACTER}{1,60})>`,
  valueEnd: re`<\/(?<key>${NAME_CHARACTER}{1,60})>`,
};
