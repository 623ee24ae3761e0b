// The deltas of one text differ in a few values. Parsing each, and not matching it, makes a stream a quarter slower.

/** Only a long text is worth a pattern, and a server whose deltas fit none must not cost one for each. */
export const DELTAS_PER_PATTERN = 32;

const MAX_SAMPLE_LENGTH = 1000;
const PLAIN_STRING = '[^"\\\\\\x00-\\x1f]';
const OTHER_VALUES = new Map([
  ["obfuscation", `"${PLAIN_STRING}*"`],
  ["sequence_number", "(?<sequence>0|[1-9]\\d*)"],
]);

/**
 * Matches the data of events like `sample`, and captures their `text` and any `sequence`. A text with an escape in it is
 * not matched. Nothing comes back unless each key that changes stands once in the sample.
 */
export function deltaPattern(sample: string, textKey: "delta" | "content"): RegExp | undefined {
  if (sample.length > MAX_SAMPLE_LENGTH || sample.includes("\\")) return undefined;
  const changing = new RegExp(`"(${textKey}|obfuscation)": ?"[^"]+"|"(sequence_number)": ?\\d+`, "g");
  let [source, end, hasText] = ["", 0, false];
  for (const { 0: found, 1: stringKey, 2: numberKey, index } of sample.matchAll(changing)) {
    const key = stringKey ?? numberKey ?? "";
    if (sample.indexOf(`"${key}"`) !== sample.lastIndexOf(`"${key}"`)) return undefined;
    hasText ||= key === textKey;
    source += `${escaped(sample.slice(end, index))}"${key}": ?${OTHER_VALUES.get(key) ?? `"(?<text>${PLAIN_STRING}+)"`}`;
    end = index + found.length;
  }
  return hasText ? new RegExp(`^${source}${escaped(sample.slice(end))}$`) : undefined;
}

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
