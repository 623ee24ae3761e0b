const NEEDS_SIGNATURE = /gemini-(?:[3-9]|\d\d)/i;

/** Gemini 3 rejects a history whose calls have no thought signature. Google gives this one for calls that it didn't make. */
export const PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator";

export function placeholderSignature(modelId: string): string | undefined {
  return NEEDS_SIGNATURE.test(modelId) ? PLACEHOLDER_SIGNATURE : undefined;
}
