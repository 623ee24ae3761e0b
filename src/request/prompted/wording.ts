// Every word that the prompted form shows a model. docs/evaluation.md says why each was chosen.
import { isRecord } from "../../json/value.js";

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

const ENVELOPE = '{"calls": [{"tool": "NAME", "arguments": {}}]}';

/** What follows the application's own system text. */
export function toolsText({ tools, mustCall, mayCall, answerSchema }: ToolsInWords): string {
  const listed = tools.map(({ name, description, inputSchema }) =>
    JSON.stringify({ tool: name, description, arguments: withoutDialect(inputSchema) }),
  );
  const paragraphs = [`You have these tools:\n${listed.join("\n")}`, mayCall ? howToCall(mustCall) : NO_CALLS];
  if (answerSchema !== undefined) {
    paragraphs.push(`Your answer must be JSON alone, in this schema:\n${JSON.stringify(withoutDialect(answerSchema))}`);
  }
  return paragraphs.join("\n\n");
}

const NO_CALLS = "You can't call a tool now. Answer with what you have.";

function howToCall(mustCall: ToolsInWords["mustCall"]): string {
  const how = `To call tools, reply with this JSON and nothing else:\n${ENVELOPE}\nThe results come in the next message.`;
  if (mustCall) return `${how} You must call ${mustCall === true ? "a tool" : JSON.stringify(mustCall)} now.`;
  return `${how} If no tool fits the request, or none is needed, answer as usual.`;
}

function withoutDialect(schema: unknown): unknown {
  return isRecord(schema) ? { ...schema, $schema: undefined } : schema;
}

/** A past step's calls, as the model would have written them. `input` is a value, not JSON text. */
export function callsText(calls: readonly { toolName: string; input: unknown }[]): string {
  return JSON.stringify({ calls: calls.map(({ toolName, input }) => ({ tool: toolName, arguments: input })) });
}

/** One line of JSON. The text is a string in it, so nothing that it holds can end the line or pass for the user. */
export function resultText({ toolName, text, isError }: { toolName: string; text: string; isError?: boolean }): string {
  return JSON.stringify({ tool: toolName, [isError ? "error" : "result"]: text });
}

/** What follows a step's results. `userRequest` is the text of the user's last message before that step. */
export function afterResults(userRequest: string): string {
  return `These are the tools' results. My request was: ${JSON.stringify(userRequest)}\nIf a part of it is left, make that call. Otherwise answer.`;
}

/** For the second try, whose grammar allows these two shapes. */
export const REMINDER = `Your last reply ran no tool. To call tools, reply with ${ENVELOPE} and nothing else. If you need none, reply with {"answer": "YOUR ANSWER"}.`;
