// What ends a second request. None quotes a value or names a tool, so that none can talk a model into an injected call.
import type { ToolDefinition } from "../base/tool.js";

const HOW_TO_CALL = "through the tool-calling interface, with valid JSON arguments and no other text";
const OR_ANSWER = `If you need a tool, reply with the tool call alone, ${HOW_TO_CALL}. If not, answer in plain text.`;

/** The model never sees the reply that was lost, and would take "your last reply" for the call above, which did run. */
function reminder(whatHappened: string, whatToDo = OR_ANSWER): string {
  const stands = "Every call above that has a result was made, and stands.";
  return `You began a reply here, which is not shown: ${whatHappened}, so that reply did nothing. ${stands} ${whatToDo}`;
}

export const REMINDERS = {
  rejected: reminder("the server could not read the tool call in it"),
  phantom: reminder("it said that it called a tool, but held no call"),
  required: reminder(
    "it held no tool call",
    `This step needs one. Choose a tool, and call it ${HOW_TO_CALL}. If you must not, say why in plain text.`,
  ),
  inText: reminder("it had a tool call written as text"),
  inReasoning: reminder("it had a tool call inside its reasoning"),
  unknownTool: reminder("it called a tool that does not exist", `Use only the tools on offer. ${OR_ANSWER}`),
  empty: reminder("it arrived empty"),
  noCall: reminder("it held no tool call"),
  lastStep: reminder("it held no answer", "No tool can be used now, so give your answer without one."),
};

export const PHANTOM_MESSAGE =
  "The model finished with the reason for a tool call, but its response held no tool call.";

export function phantomMessage(kind: "retryable" | "final"): string {
  return kind === "retryable" ? PHANTOM_MESSAGE : `${PHANTOM_MESSAGE} A second request ended the same way.`;
}

const TYPE = "(?:string|number|integer|boolean|array|object|null)";
const MISSING_FIELDS = /missing propert(?:y|ies):? ((?:'[^']{1,64}'(?:, )?){1,20})/g;
const WRONG_TYPE = new RegExp(`/([^/\`]{1,64})\`: expected (${TYPE}(?: or ${TYPE}){0,3}), but got`, "g");
const UNKNOWN_FIELD = /additionalProperties .{1,200} not allowed/;
const UNKNOWN_TOOL = /which was not in request\.tools|^tool ['"].{0,200}['"] not found/;
const BAD_JSON = /parse (?:tool call arguments as )?JSON|error parsing tool call/;

/** What a server found wrong with a call, in our words. Its own may quote values, so only declared names are passed on. */
export function faultIn(words: readonly string[], tools: readonly ToolDefinition[]): string | undefined {
  const declared = JSON.stringify(tools.map(({ inputSchema }) => inputSchema));
  const isDeclared = (name = ""): boolean => declared.includes(`${JSON.stringify(name)}:`);
  const faults = words.flatMap((said) => {
    const missing = [...said.matchAll(MISSING_FIELDS)].flatMap(([, names = ""]) => names.split(/', '|'/));
    const mistyped = [...said.matchAll(WRONG_TYPE)].filter(([, name]) => isDeclared(name));
    return [
      ...missing.filter(isDeclared).map((name) => `"${name}" was missing.`),
      ...mistyped.map(([, name, type]) => `"${name}" must be of type ${type}.`),
      UNKNOWN_FIELD.test(said) && "It had a field that the tool does not take.",
      UNKNOWN_TOOL.test(said) && "It named a tool that is not on offer.",
      BAD_JSON.test(said) && "Its arguments were not valid JSON.",
    ];
  });
  return [...new Set(faults.filter(Boolean))].join(" ") || undefined;
}
