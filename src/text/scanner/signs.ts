// What the text round a call shows about it. All but the lead-ins go by form, and hold in any language.

import { re } from "../../markup/patterns.js";
import { ANY_TAG, type AsideTag, tagOf } from "../../markup/thought-tags.js";

/** The opener of a tool's result, as chat templates write it. */
export const RESULT_TOKEN =
  /<[|｜]?(?:start_)?(?:tool|function)[_▁](?:response|result|output)|\[TOOL_RESULTS\]|<\|observation\|>|<\|start\|>functions\./;

// A line that ends at its colon, such as "Now save the results:", only leads in to the next call.
const LABELLED_TEXT = /^[ \t]{0,8}(?:[^\s:：]{1,40} ){0,3}[^\s:：]{1,40}[:：\]][*_]{0,2}\s{0,8}[^\s*_]/m;
const HEADED_TEXT = /^#{1,6} .{1,60}\s{1,8}\S/m;
const DATA_OR_ARROW =
  /^[ \t]{0,8}(?:\{\s{0,64}["']|\[\s{0,64}["'{\d\]]|`{3}\w{0,24}\s{1,8}\S|~{3}|[=-]{1,2}>|[→⇒⎿]|> )/m;
const RESULT_FORMS = [RESULT_TOKEN, LABELLED_TEXT, HEADED_TEXT, DATA_OR_ARROW];
const TAG_BEFORE_TEXT = /<[^<>/\s][^<>]{0,80}>(?=\s{0,8}[^\s<])/g;

// Some chat templates end a thought with words, or by starting the answer.
const START_OF_ANSWER =
  /<\|channel\|>final|assistantfinal|\[BEGIN FINAL RESPONSE\]|Here(?: is|'s) my response:|<\|begin_of_solution\|>|\.\.\.done thinking\./;
// The first quotation mark after the call closes a quotation.
const CLOSING_MARK = /^(?:[^"“”„«»「」『』]*[^\s\d([{:=,>|"“”„«»「」『』])?["“”»」』](?!\w)|^[.!?]?['’](?!\w)/;

/** A call before this may be the content of another call, whose head was lost. */
export const END_OF_VALUE = /<\/[\w:｜| ]{0,20}(?:parameter|arg_value)>/;
/** Tells the marker that ends a call or a value from the one that starts it. */
export const CLOSER = /<\/|[_▁]end[|｜]|\|close\||<tool_call\|>/;
/** A marker that only a call would have. Other markers are also ordinary XML or a Python prompt. */
export const UNMISTAKABLE = /tool|function[_=]|DSML|<\||default_api|functions\.|minimax|<call>/i;
const LONGEST_MARKER = 112;

/** The text from `start` to the end of its first tag. */
export function firstTag(text: string, start = 0): string {
  const head = text.slice(start, start + LONGEST_MARKER);
  return head.slice(0, head.indexOf(">") + 1 || undefined);
}

/** Closing tags, special tokens and the wrappers of calls, which say nothing. */
const SILENT_MARKUP = /<(?:\/|[^<>\n]{0,32}(?:[|｜]|call))[^<>\n]{0,32}>|\[TOOL_CALLS\]/gi;

// Form can't tell an example from the last call of a reply. This is the only list of English words that stops a call.
const SHOWS = /for example|an example|would look like(?: this)?/;
const WAITS = /(?:if|once|after) you (?:confirm|approve|agree)\b[^.!?\n]{0,60}/;
const REFUSES = /I (?:will not|won['’]t|should not|shouldn['’]t) (?:run|call|execute) (?:this|that|it|the following)/;
const RECALLS = /(?:(?:earlier|previously),? I|I (?:already|previously)) (?:called|ran|sent|used)(?: this)?/;
const LEAD_IN = new RegExp(re`\b(?:${SHOWS}|${WAITS}|${REFUSES}|${RECALLS})[,:]?$`, "i");
const LONGEST_LEAD_IN = 128;

/** Whether the text ends in words that introduce a call without making it. */
export const endsInLeadIn = (text: string): boolean => LEAD_IN.test(text.trimEnd().slice(-LONGEST_LEAD_IN));

/** Whether the text holds words or data. */
export const saysSomething = (text: string): boolean => /[^\s,;]/.test(text.replace(SILENT_MARKUP, ""));

/** With no parser to stop it, a model goes on to write the tool's result itself: as data, or under a label or a tag. */
export function holdsResult(text: string): boolean {
  return RESULT_FORMS.some((form) => form.test(text)) || (text.match(TAG_BEFORE_TEXT) ?? []).some((tag) => !tagOf(tag));
}

export const closesQuotation = (text: string): boolean => CLOSING_MARK.test(text);

export interface AsideEnd {
  readonly holds: AsideTag["holds"];
  /** The text before and after the tag that ends it. */
  readonly inside: string;
  readonly rest: string;
}

/** The end of a thought or a quotation that began before this text. */
export function endOfAside(text: string): AsideEnd | undefined {
  const opened = new Set<string>();
  for (const match of text.matchAll(ANY_TAG)) {
    const tag = tagOf(match[0]);
    if (!tag || opened.has(tag.name)) continue;
    // `-->` alone is an arrow.
    if (!tag.closes) opened.add(tag.name);
    else if (match[0] !== "-->") return splitAt(match, tag.holds);
  }
  const answer = opened.has("|") ? null : START_OF_ANSWER.exec(text);
  // The words that start an answer are part of it, so the calls before them never end the response.
  return answer ? { holds: "thought", inside: text.slice(0, answer.index), rest: text.slice(answer.index) } : undefined;
}

function splitAt({ 0: tag, index, input }: RegExpExecArray, holds: AsideTag["holds"]): AsideEnd {
  return { holds, inside: input.slice(0, index), rest: input.slice(index + tag.length) };
}
