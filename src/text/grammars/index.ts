import type { Grammar } from "../../markup/grammar.js";
import { BRACES } from "./braces.js";
import { DEBRIS } from "./debris.js";
import { ENVELOPES } from "./envelopes.js";
import { INVOKES } from "./invokes.js";
import { KEYED_TAGS } from "./keyed-tags.js";
import { NAMED_JSON } from "./named-json.js";
import { PYTHONIC } from "./pythonic.js";

/** At each place in the text, the first grammar that reads a call wins. */
export const builtInGrammars: readonly Grammar[] = [
  ...ENVELOPES,
  ...INVOKES,
  ...KEYED_TAGS,
  ...NAMED_JSON,
  ...PYTHONIC,
  ...BRACES,
  ...DEBRIS,
];
