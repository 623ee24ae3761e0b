// What the prose after a call shows about it, and about the calls that follow.

import { re } from "../../markup/patterns.js";
import { ANY_TAG, type Tag, tagOf } from "../../markup/thought-tags.js";

/** The opener of a tool's result, as chat templates write it. */
export const RESULT_TOKEN =
  /<[|｜]?(?:start_)?(?:tool|function)[_▁](?:response|result|output)|\[TOOL_RESULTS\]|<\|observation\|>|<\|start\|>functions\./;

const RESULT_WORD =
  /results?|outputs?|observations?|observed|responses?|returns?|returned|return value|contents|stdout|stderr|exit (?:code|status)|ergebnis|ausgabe|r[ée]sultat|resultado|salida|результат|结果|結果|输出|返回|观察|결과/;
const ROLE = /user|human|tool|function|system|ipython|environment/;
const LINE_START = /(?:^|\n)[ \t>#*_[(<=|-]{0,12}/;
const FEW_WORDS = /(?:[^\s:：]{1,40} ){0,3}/;
const QUALIFIER = /(?: ?\d{1,3}| (?:of|from|for|was|is)\b[^\n:：]{0,60}| ?\([^\n)]{0,60}\))?/;
const LABEL_END = /[*_ ]{0,4}(?:[:：\]=→]|-{1,3}[> \n]|\r?\n)/;
// A line that ends at its colon, such as "Now save the results:", only leads in to the next call.
const RESULT_LABEL = re`${LINE_START}${FEW_WORDS}(?:\w{1,16}_|工具|执行)?${RESULT_WORD}${QUALIFIER}${LABEL_END} \S`;
const NEXT_SPEAKER = re`${LINE_START}${ROLE}[*]{0,2}(?:[:\]]|\r?\n)|<\|(?:im_start|start_header_id|start_of_role)\|>${ROLE}|<start_of_turn>${ROLE}|<[|｜]?${ROLE}[|｜]?>|"role": "tool"`;
const RESULT_TAG = /<[|｜]?[\w:▁-]{0,24}(?:result|output|observation|stdout|tool.?response|return)[^<>]{0,80}>/;
const RESULT_FENCE = re`\x60{3}(?:tool_|function_)?${RESULT_WORD}`;
const REPORT =
  /\b(?:(?:it|that|this|tool|call|command|function) (?:returned|printed|responded|replied|gave|output)|the (?:result|output|response) (?:is|was|shows|says))\b/;
// Data or an arrow straight after a call needs no label.
const UNLABELLED = /^\s*(?:\{\s*["']|\[\s*["'{\d\]]|`{3}\w*\s+\S|~{3}|[=-]{1,2}>|[→⇒⎿]|> |<response>)/;
const MADE_UP_RESULT = new RegExp(
  re`${RESULT_TOKEN}|${RESULT_LABEL}|${NEXT_SPEAKER}|${RESULT_TAG}|${RESULT_FENCE}|${REPORT}|${UNLABELLED}`,
  "i",
);

// Some models end a thought with words, or by starting the answer.
const START_OF_ANSWER =
  /<\|channel\|>final|assistantfinal|\[BEGIN FINAL RESPONSE\]|Here(?: is|'s) my response:|<\|begin_of_solution\|>|\.\.\.done thinking\./;
// The first quotation mark after the call closes a quotation.
const CLOSING_MARK = /^(?:[^"“”„«»「」『』]*[^\s\d([{:=,>|"“”„«»「」『』])?["“”»」』](?!\w)|^[.!?]?['’](?!\w)/;

/** A call before this may be the content of another call, whose head was lost. */
export const END_OF_VALUE = /<\/[\w:｜| ]{0,20}(?:parameter|arg_value)>/;

/** With no parser to stop it, a model goes on to write the tool's result itself. */
export const holdsResult = (text: string): boolean => MADE_UP_RESULT.test(text);

export const closesQuotation = (text: string): boolean => CLOSING_MARK.test(text);

/** The end of a thought or a quotation that began before this text. `isAll` if the text holds nothing else. */
export function endOfAside(text: string): { holds: Tag["holds"]; isAll: boolean } | undefined {
  const opened = new Set<string>();
  for (const [written] of text.matchAll(ANY_TAG)) {
    const tag = tagOf(written);
    if (!tag || opened.has(tag.name)) continue;
    // `-->` alone is an arrow.
    if (!tag.closes) opened.add(tag.name);
    else if (written !== "-->") return { holds: tag.holds, isAll: text.trim() === written };
  }
  return !opened.has("|") && START_OF_ANSWER.test(text) ? { holds: "thought", isAll: false } : undefined;
}
