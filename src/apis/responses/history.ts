import { isBlank, isTextPart, textIn, withText } from "../../request/history/content.js";
import { History, type HistoryFormat, type Speaker } from "../../request/history/history.js";
import { type Edit, type PastItem, type PastResult, WHOLE } from "../../request/history/past.js";
import { type Fields, fieldsOf, listOf, stringOf } from "../http/fields.js";
import { inputOf, isCall, isResult, outputText } from "./shapes.js";
import { callsOnServer } from "./stored.js";
import type { Toolbox } from "./toolbox.js";

const TEXT = "input_text";
const BLANK_REASONING = { type: "reasoning", summary: [], content: [{ type: "reasoning_text", text: " " }] };

/** What the request has outside its items comes first, where its history has the instructions. */
export function messagesOf(request: Fields): unknown[] {
  return [[request.instructions, request.previous_response_id, request.conversation], ...inputOf(request)];
}

/** Each item counts as a message, after one for the instructions. */
export function readHistory(request: Fields, toolbox: Toolbox): History {
  const format: HistoryFormat = {
    textType: TEXT,
    speakerOf,
    read: (items) => [...callsOnServer(request), ...read(items.map(fieldsOf), toolbox)],
    edit: (item, edits) => editItem(item, edits.get(WHOLE) ?? {}, toolbox),
    say: (role, content) => ({ type: "message", role, content }),
    answer: ({ id }, output, call) => ({ type: `${stringOf(fieldsOf(call).type)}_output`, call_id: id, output }),
    supply: (items, demanded) => (demanded === "reasoning" ? withReasoning(items) : items),
  };
  return new History(format, [{ role: "system", content: request.instructions }, ...inputOf(request)]);
}

/** Whether the server holds items that the request only refers to. */
export function refersToStored(request: Fields): boolean {
  const isReference = ({ type, role }: Fields): boolean => (type ?? "item_reference") === "item_reference" && !role;
  const { previous_response_id: previous, conversation, prompt } = request;
  return Boolean(previous || conversation || prompt) || inputOf(request).map(fieldsOf).some(isReference);
}

function speakerOf(item: unknown): Speaker | undefined {
  const { role, type } = fieldsOf(item);
  if (role === "user" || role === "assistant") return role;
  if (role === "system" || role === "developer") return (type ?? "message") === "message" ? "system" : undefined;
  if (stringOf(type).endsWith("_output")) return "results";
  return stringOf(type).endsWith("_call") ? "assistant" : undefined;
}

function isFromModel({ role, type }: Fields): boolean {
  if (role !== undefined) return role === "assistant";
  return !stringOf(type).endsWith("_output") && type !== "mcp_approval_response";
}

/** For each item, where its response starts. The model's items in a row are one response. */
function responseStarts(items: readonly Fields[]): number[] {
  let start = 0;
  return items.map((item, at) => {
    if (!isFromModel(item) || !isFromModel(items[at - 1] ?? { role: "user" })) start = at;
    return start;
  });
}

function read(items: readonly Fields[], toolbox: Toolbox): PastItem[] {
  const starts = responseStarts(items);
  const spoken = new Set(starts.filter((_, at) => items[at]?.type !== "reasoning" && !isSilent(items[at] as Fields)));
  const past: PastItem[] = [];
  for (const [message, item] of items.entries()) {
    const [id, part, turnStart] = [stringOf(item.call_id), WHOLE, starts[message] as number];
    if (isCall(item)) {
      const { toolName, input: text } = toolbox.read(item);
      past.push({ type: "call", message, part, turnStart, id, toolName, input: { text } });
    } else if (isResult(item)) {
      const { output: content } = item;
      past.push({ type: "result", message, part, id, text: textIn(content), content, takes: takenBy(item) });
    } else if (id !== "") past.push({ type: "foreign-call", id });
    else if (!spoken.has(turnStart) && isSilent(item)) past.push({ type: "silence", message, part });
  }
  return past;
}

function takenBy({ output, caller }: Fields): PastResult["takes"] {
  if (fieldsOf(caller).type === "program") return "nothing";
  if (typeof output === "string") return "any-text";
  if (!Array.isArray(output)) return "nothing";
  return output.every(isTextPart) ? "any-text" : "note";
}

function isSilent({ role, content }: Fields): boolean {
  return role === "assistant" && isBlank(content);
}

function editItem(item: Fields, edit: Edit, toolbox: Toolbox): Fields[] {
  const { id, toolName, input, text, note, reminder, asText } = edit;
  if (asText !== undefined) return asText === "" ? [] : [asMessage(item, asText)];
  const paired = id === undefined ? item : { ...item, call_id: id };
  if (isResult(item))
    return [{ ...paired, output: withText(text ?? item.output, { before: note, after: reminder }, TEXT) }];
  if (!isCall(item)) return [{ ...item, content: Array.isArray(item.content) ? [outputText(text ?? "")] : text }];
  const address = toolName !== undefined && (toolbox.named(toolName)?.address ?? { name: toolName.trim() });
  return [
    {
      ...paired,
      ...(address && { namespace: undefined, ...address }),
      ...(input !== undefined && { arguments: input }),
    },
  ];
}

function asMessage(item: Fields, text: string): Fields {
  // A message that this joins must lose its id, since a server would take its own copy instead.
  if (isCall(item)) return { type: "message", role: "assistant", content: text, id: undefined };
  const pictures = listOf(item.output).filter((part) => !isTextPart(part));
  return { type: "message", role: "user", content: pictures.length === 0 ? text : [{ type: TEXT, text }, ...pictures] };
}

function withReasoning(given: readonly unknown[]): readonly unknown[] {
  const items = given.map(fieldsOf);
  const starts = responseStarts(items);
  const lacks = (item: Fields, at: number): boolean => starts[at] === at && speakerOf(item) === "assistant";
  return items.some(lacks) ? items.flatMap((item, at) => (lacks(item, at) ? [BLANK_REASONING, item] : [item])) : given;
}
