// What becomes of markers that end a response which has no call.

import { codesOf } from "../../markup/characters.js";
import type { Markdown } from "../prose/markdown.js";
import type { FoundMarkup } from "./found-markup.js";
import { CLOSER, firstTag, UNMISTAKABLE } from "./signs.js";

export interface StrayMarkers {
  readonly text: string;
  readonly grammar: string;
  /** They are the last word of a sentence, or follow the end of one, or may be either, as after a colon. */
  readonly place: "in-sentence" | "apart" | "unclear";
}

const COLONS = codesOf(":：");
const HOLDS_VALUE = /<parameter=|<arg_(?:key|value)>/;

export function placeOfMarkers({ afterWord, atSentenceStart, lastVisible }: Markdown): StrayMarkers["place"] {
  if (afterWord) return "in-sentence";
  return atSentenceStart && !COLONS.has(lastVisible) ? "apart" : "unclear";
}

/** `removed` and `held` are what is left of a lost call. One that is held may also be what the answer is about. */
export function fateOfMarkers({ text, place }: StrayMarkers, found: FoundMarkup): "removed" | "held" | "prose" {
  if (place === "in-sentence") return "prose";
  if (HOLDS_VALUE.test(text)) return "held";
  if (!UNMISTAKABLE.test(text)) return "prose";
  const belongsToOtherMarkup = !found.isEmpty || found.head.includes("<");
  if (place === "apart" && !belongsToOtherMarkup) return "removed";
  return CLOSER.test(firstTag(text)) ? "prose" : "held";
}
