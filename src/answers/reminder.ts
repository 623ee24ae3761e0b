// A longer schema is left out, since part of one would mislead.
const LONGEST_SCHEMA = 32_000;
const NO_INVENTING = "Do not make up values.";

// These come from a server that hands back whatever the model wrote in place of JSON.
const REFUSAL =
  /^[^{[]*\b(?:sorry|apologi[sz]e|can(?:no|['’])t|couldn['’]t|won['’]t|unable|not able|decline|refuse)\b/i;

export const isRefusalInWords = (text: string): boolean => REFUSAL.test(text);

/** What ends a second request for a JSON answer. It gives the schema, because some providers never send that. */
export function answerReminder(faults: string | undefined, schema: unknown): string {
  const problem = faults ? `it did not match the schema:\n${faults}\n` : "it was not the JSON that was asked for. ";
  const text = JSON.stringify(schema)?.replaceAll("<", "\\u003c");
  const demand = text && text.length <= LONGEST_SCHEMA ? ` It must match this JSON Schema:\n${text}` : "";
  return `Your last answer was dropped, because ${problem}Send the whole answer again, as JSON and nothing else. ${NO_INVENTING}${demand}`;
}
