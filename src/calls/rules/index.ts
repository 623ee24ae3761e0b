import type { Rule } from "../values/rule.js";
import { absentValue } from "./absent-value.js";
import { alias } from "./alias.js";
import { anchors } from "./anchors.js";
import { autoLink } from "./auto-link.js";
import { bareString } from "./bare-string.js";
import { dottedKey } from "./dotted-key.js";
import { emptyList } from "./empty-list.js";
import { enumSpelling } from "./enum-spelling.js";
import { envelope } from "./envelope.js";
import { flatFields } from "./flat-fields.js";
import { gluedPairs } from "./glued-pairs.js";
import { htmlEntities } from "./html-entities.js";
import { indexKeys } from "./index-keys.js";
import { itemWrapper } from "./item-wrapper.js";
import { jsonText } from "./json-text.js";
import { junkKey } from "./junk-key.js";
import { keySpelling } from "./key-spelling.js";
import { keyUnit } from "./key-unit.js";
import { keyedItems } from "./keyed-items.js";
import { lines } from "./lines.js";
import { noArguments } from "./no-arguments.js";
import { nullWord } from "./null-word.js";
import { numberText } from "./number-text.js";
import { parentField } from "./parent-field.js";
import { quotedScalar } from "./quoted-scalar.js";
import { rootList } from "./root-list.js";
import { singleItem } from "./single-item.js";
import { stringified } from "./stringified.js";
import { swallowedField } from "./swallowed-field.js";
import { templateToken } from "./template-token.js";
import { typedValue } from "./typed-value.js";
import { wholeNumber } from "./whole-number.js";
import { wrapInList } from "./wrap-in-list.js";

/** The first rule that has a fix for a value wins, and then the list starts again. */
export const RULES: readonly Rule[] = [
  // Debris comes off before a string is read as anything else.
  templateToken,
  autoLink,
  anchors,
  htmlEntities,
  // An enum's "none" is a value, so it is matched before "None" is dropped.
  enumSpelling,
  noArguments,
  absentValue,
  nullWord,
  emptyList,
  // A string is parsed before it is wrapped.
  stringified,
  quotedScalar,
  numberText,
  wholeNumber,
  rootList,
  lines,
  jsonText,
  typedValue,
  singleItem,
  bareString,
  indexKeys,
  itemWrapper,
  keyedItems,
  wrapInList,
  // Envelopes, then renames, and only then drops.
  envelope,
  gluedPairs,
  keySpelling,
  alias,
  swallowedField,
  dottedKey,
  keyUnit,
  flatFields,
  parentField,
  junkKey,
];
