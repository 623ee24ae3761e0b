import fc from "fast-check";

const RUNS = Number(process.env.PROPERTY_RUNS ?? 300);
const SEED = Number(process.env.PROPERTY_SEED ?? 1);

export const SETTINGS = { numRuns: RUNS, seed: SEED };
export const holds = (...args) => fc.assert(fc.property(...args), SETTINGS);

/** Text made of the given pieces and of characters that readers find awkward. */
export function textOf(pieces = [], maxLength = 8) {
  const awkward = [..."ab1 \n\t\"'\\{}[](),:<>`/=", "\r\n", "\uFEFF", "😀", "日本", "é", "\\n", "null", "None", "true"];
  return fc.array(fc.constantFrom(...awkward, ...pieces), { maxLength }).map((parts) => parts.join(""));
}

/** Cuts text anywhere, even inside a surrogate pair. */
export function chunked(text, sizes) {
  const chunks = [];
  for (let at = 0; at < text.length; at += chunks.at(-1).length)
    chunks.push(text.slice(at, at + sizes[chunks.length % sizes.length]));
  return chunks;
}

export const chunkSizes = fc.array(fc.integer({ min: 1, max: 24 }), { minLength: 1, maxLength: 6 });
