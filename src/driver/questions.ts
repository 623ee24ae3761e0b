/** Latin, full-width, Arabic, Ethiopic, Greek, Limbu, Vai, Bamum, Coptic and Chakma, with their variants and emoji. */
const MARK = String.raw`[?？﹖︖‽⁇⁈⁉⸮؟፧\u037e᥅꘏꛷⳺⳻\u{11143}❓❔]`;
/** Greek's mark is mostly typed as a semicolon, and Armenian's stands on a word inside the sentence. */
const OTHER_MARKS = String.raw`\p{Script=Greek};|՞[^։:.]*[։:.]?`;
const DECORATION = String.raw`[\s*_!！\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Cf}\ufe0f]*`;
/** One at most, and no brace: `search(q="why?")` and `{"q": "why?"}` ask the user nothing. */
const CLOSER = `[)）"'”’»」』]`;
const QUESTION = new RegExp(`(?:${MARK}|${OTHER_MARKS})${DECORATION}(?:${CLOSER}${DECORATION})?$`, "u");

/** How much of a text's end `endsInQuestion` reads. */
export const QUESTION_REACH = 200;

export function endsInQuestion(text: string): boolean {
  return QUESTION.test(text.trimEnd().slice(-QUESTION_REACH));
}
