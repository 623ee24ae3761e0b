// What ends a second request. None quotes a call or names a tool, so that none can talk a model into an injected call.

const HOW_TO_CALL = "through the tool-calling interface, with valid JSON arguments and no other text";
const OR_ANSWER = `If you need a tool, reply with the tool call alone, ${HOW_TO_CALL}. If not, answer in plain text.`;

export const REMINDERS = {
  rejected: `Your last reply was dropped, because the server could not read the tool call in it. Nothing ran. ${OR_ANSWER}`,
  rejectedWithoutTools:
    "Your last reply was dropped, because it held a tool call. No tool can be used now, so answer without one.",
  phantom: `Your last reply said that it called a tool, but it held no call. Nothing ran. ${OR_ANSWER}`,
  required: `Your last reply held no tool call, and this step needs one. Choose a tool, and call it ${HOW_TO_CALL}.`,
  inText: `Your last reply had a tool call written as text, so nothing ran. ${OR_ANSWER}`,
  inReasoning: `Your last reply had a tool call inside its reasoning, so nothing ran. ${OR_ANSWER}`,
  unknownTool: `Your last reply called a tool that does not exist, so nothing ran. Use only the tools on offer. ${OR_ANSWER}`,
  empty: `Your last reply arrived empty, and nothing ran. ${OR_ANSWER}`,
  noCall: `Your last reply held no tool call, so nothing ran. ${OR_ANSWER}`,
} as const;

export const PHANTOM_MESSAGE =
  "The model finished with the reason for a tool call, but its response held no tool call.";

export function phantomMessage(kind: "retryable" | "final"): string {
  return kind === "retryable" ? PHANTOM_MESSAGE : `${PHANTOM_MESSAGE} A second request ended the same way.`;
}
