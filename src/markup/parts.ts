import type { TagsBody } from "./grammar.js";
import { re } from "./patterns.js";

/** A letter or digit of any script. The ranges leave out the bars and blocks that markers are made of. */
export const NAME_CHARACTER = /[\w.\u00c0-\u1fff\u3040-\ud7ff-]/;
export const NAME = /(?<name>[\w.\u00c0-\u1fff\u3040-\ud7ff-]{1,128})/;
/** The name with whatever namespace and counter came with it. */
export const CALL_ID = /(?<name>[\w.:/\u00c0-\u1fff\u3040-\ud7ff-]{1,128})/;
export const QUOTE = /["'“”]/;
/** The space before an attribute. A detokeniser may lose it, or leave its own mark for it. */
export const GAP = /[\sĠ▁]{0,4}/;
export const GEMMA_QUOTE = '<|"|>';

/** `<arg_key>` and `<arg_value>` pairs, with whatever a tokenizer puts round each tag's name. */
export function keyValuePairs(before = /(?:)/, suffix = /(?:)/): TagsBody {
  const key = re`${before}arg_key${suffix}`;
  const value = re`${before}arg_value${suffix}`;
  return {
    type: "tags",
    key: re`<${key}> (?<key>[^<>\s][^<>\n]{0,127}) <\/${key}>(?: <${value}>|\n?)`,
    valueEnd: re`<\/${value}>`,
    end: re`<\/${before}tool_call${suffix}>`,
  };
}
