// Three formats don't have one message for each reply. These are put into that shape first.
import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import { hasBlock } from "./replies.js";

const GEN_AI_CALLS: unknown[] = ["tool_call", "tool_call_response"];

export function plainMessages(messages: readonly unknown[]): Fields[] {
  const plain: Fields[] = [];
  let output: Fields[] | undefined;
  for (const message of messages.map(fieldsOf).map(withRole)) {
    if (!isOutputItem(message)) {
      output = undefined;
      for (const one of Array.isArray(message.parts) ? fromParts(message) : [message]) plain.push(one);
    } else if (output) output.push(message);
    else {
      output = [message];
      plain.push({ role: "assistant", output });
    }
  }
  return plain;
}

/** Some exports call the assistant `model` or `AI`. A message that makes calls is the assistant's under any name. */
export function withRole(message: Fields): Fields {
  if (typeof message.role !== "string") return message;
  const given = message.role.trim().toLowerCase();
  const makesCalls = listOf(message.tool_calls).length > 0 || hasBlock(message, ["tool_use", "tool-call", "toolCall"]);
  const role = makesCalls || given === "model" || given === "ai" ? "assistant" : given;
  return role === message.role ? message : { ...message, role };
}

/** On the Responses API, one reply is a run of items. */
export function isOutputItem({ type, role, content }: Fields): boolean {
  if (role === undefined) return type === "reasoning" || stringOf(type).endsWith("_call");
  return role === "assistant" && listOf(content).some((part) => fieldsOf(part).type === "output_text");
}

function fromParts(message: Fields): Fields[] {
  const parts = listOf(message.parts).map(fieldsOf);
  const isGenAi =
    "finish_reason" in message || parts.some((part) => "content" in part || GEN_AI_CALLS.includes(part.type));
  return isGenAi ? fromGenAi(message, parts) : fromUiMessage(message);
}

/** A message of OpenTelemetry's `gen_ai` conventions. Its results have no flag for a failure, like those of chat. */
function fromGenAi({ role, finish_reason: stopReason }: Fields, parts: readonly Fields[]): Fields[] {
  const isResult = ({ type }: Fields): boolean => type === "tool_call_response";
  const content = parts
    .filter((part) => !isResult(part))
    .map(({ type, id, name, arguments: input, content: text }) =>
      type === "tool_call" ? { type: "tool-call", toolCallId: id, toolName: name, input } : { type, text },
    );
  const results = parts.filter(isResult).map(({ id, response = "" }) => {
    return {
      role: "tool",
      tool_call_id: id,
      content: typeof response === "string" ? response : JSON.stringify(response),
    };
  });
  return content.length === 0 && results.length > 0 ? results : [{ role, content, stopReason }, ...results];
}

/** One of the AI SDK's UI messages holds every step of a turn, with the results. */
function fromUiMessage({ parts, ...message }: Fields): Fields[] {
  if (message.role !== "assistant") return [{ role: message.role, content: parts }];
  const steps: Fields[][] = [[]];
  for (const part of listOf(parts).map(fieldsOf)) {
    if (part.type === "step-start") steps.push([]);
    // The arguments of such a call were still arriving when it was saved.
    else if (part.state !== "input-streaming") steps.at(-1)?.push(part);
  }
  return steps.flatMap((step) => {
    if (step.length === 0) return [];
    const content = step.map((part) => (isToolPart(part) ? callOf(part) : part));
    return [
      { ...message, content },
      { role: "tool", content: step.filter(isToolPart).flatMap(resultOf) },
    ];
  });
}

function isToolPart({ type }: Fields): boolean {
  return type === "dynamic-tool" || stringOf(type).startsWith("tool-");
}

function callOf(part: Fields): Fields {
  // Before version 5, the SDK kept a call in a field of its own.
  if (part.toolInvocation) return { ...fieldsOf(part.toolInvocation), type: "tool-call" };
  const toolName = part.toolName ?? stringOf(part.type).slice("tool-".length);
  return { ...part, type: "tool-call", toolName, input: part.rawInput ?? part.input };
}

function resultOf({ toolCallId, state, errorText, output: value }: Fields): Fields[] {
  if (state !== "output-available" && state !== "output-error") return [];
  const output = state === "output-error" ? { type: "error-text", value: errorText } : { type: "json", value };
  return [{ type: "tool-result", toolCallId, output }];
}
