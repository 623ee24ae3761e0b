// Every word that the prompted form shows a model. docs/evaluation.md says why each was chosen.
import { isRecord, parseStrict } from "../../json/value.js";

export interface ListedTool {
  readonly name: string;
  readonly description?: string | undefined;
  readonly inputSchema?: unknown;
}

export interface ToolsInWords {
  readonly tools: readonly ListedTool[];
  /** The reply must call some tool, or the tool of this name. */
  readonly mustCall?: true | string | undefined;
  readonly mayCall: boolean;
  readonly answerSchema?: unknown;
}

const CALL = '{"tool": "NAME", "arguments": {...}}';

/** What follows the application's own system text. */
export function toolsText({ tools, mustCall, mayCall, answerSchema }: ToolsInWords): string {
  const listed = tools.map(({ name, description, inputSchema }) =>
    spaced({ name, description, parameters: withoutDialect(inputSchema) }),
  );
  const paragraphs = [
    `You have these tools:\n${listed.join("\n")}`,
    mayCall ? howToCall(mustCall, answerSchema !== undefined) : NO_CALLS,
  ];
  if (answerSchema !== undefined) {
    paragraphs.push(`Your answer must be JSON alone, in this schema:\n${JSON.stringify(withoutDialect(answerSchema))}`);
  }
  return paragraphs.join("\n\n");
}

const NO_CALLS = "You can't call a tool now. Answer with what you have.";

const HOW_TO_CALL = `To use tools, reply with one JSON object that lists one or more calls:
{"calls": [${CALL}, ${CALL}]}
Write nothing before or after it, and wait for the results. Never guess a value that a tool can look up: make only that call first.`;

function howToCall(mustCall: ToolsInWords["mustCall"], isJsonAnswer: boolean): string {
  if (mustCall) return `${HOW_TO_CALL}\nYou must call ${mustCall === true ? "a tool" : JSON.stringify(mustCall)} now.`;
  const answer = isJsonAnswer ? "answer" : "answer in words";
  return `${HOW_TO_CALL}\nUse a tool only if it does what is asked. If none does, ${answer}.`;
}

/** JSON on one line, spaced as models write it. A small model that copies the compact form miscounts its brackets. */
function spaced(value: unknown): string {
  // No string holds a raw line break, so each one here is layout.
  return JSON.stringify(value, null, "\t").replace(/(,?)\n\t*/g, (_, comma) => comma && ", ");
}

function withoutDialect(schema: unknown): unknown {
  return isRecord(schema) ? { ...schema, $schema: undefined } : schema;
}

/** A past step's calls, as the model would have written them. `input` is a value, not JSON text. */
export function callsText(calls: readonly { toolName: string; input: unknown }[]): string {
  return spaced({ calls: calls.map(({ toolName, input }) => ({ tool: toolName, arguments: input })) });
}

/** One line that ends in one JSON value, so nothing in a result can start a line of its own or pass for the user. */
export function resultText({ toolName, text, isError }: { toolName: string; text: string; isError?: boolean }): string {
  const isData = /^[[{]/.test(text) && parseStrict(text) !== undefined;
  // Sound JSON has line breaks only between its tokens.
  const value = isData ? text.replace(/[\r\n]\s*/g, " ") : JSON.stringify(text);
  return `The call to ${JSON.stringify(toolName)} ${isError ? "failed" : "returned"}: ${value}`;
}

/**
 * A small model stops too early once it has looked something up, does more than was asked once it has changed
 * something, and works round a failed call with another tool. So each kind of step gets a push the other way.
 */
const NEXT = {
  read: "If it has a next step, reply with the JSON for that call, with the exact values from these results. Otherwise answer.",
  acted:
    "If these results show that all of it is done, answer now, with no JSON. If a step is missing, call the tool for that step alone.",
  failed:
    "If the results show the right values for the call that failed, send that same call again with them. Otherwise say what failed.",
};

/** The request is repeated after every step, so a long one would fill the context. */
const LONGEST_QUOTE = 1000;

export type StepKind = keyof typeof NEXT;

/** What follows a step's results. `userRequest` is the user's last message before that step. */
export function afterResults(userRequest: string, kind: StepKind, isJsonAnswer = false): string {
  const next = isJsonAnswer ? NEXT[kind].replace("with no JSON", "in the answer's schema") : NEXT[kind];
  const isQuoted = userRequest !== "" && userRequest.length <= LONGEST_QUOTE;
  return `${isQuoted ? `My request was: ${JSON.stringify(userRequest)}` : "My request is above."}\n${next}`;
}

/** For the second try, whose grammar allows these two shapes. */
export const REMINDER = `You began a reply here that could not be used. Any call above that has a result stands. Send the calls that are yet to be made, all in one {"calls": [...]}. If there are none, send {"answer": "..."}.`;
