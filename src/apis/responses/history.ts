import type { Edit, Edits, PastItem, Position } from "../../request/history/past.js";
import { type Fields, fieldsOf, listOf, stringOf, textOf } from "../http/fields.js";
import { inputOf, isCall, isResult, outputText } from "./shapes.js";
import type { Toolbox } from "./toolbox.js";

/** The history as the note store sees it. What the request has outside its items comes first, as message 0. */
export function messagesOf(request: Fields): unknown[] {
  return [[request.instructions, request.previous_response_id, request.conversation], ...inputOf(request)];
}

/** Each item with its position. The items of one response count as the parts of one message. */
function positioned(items: readonly unknown[]): (Position & { readonly item: Fields })[] {
  let start = 0;
  let wasModels = false;
  return items.map((given, at) => {
    const item = fieldsOf(given);
    const isModels = isFromModel(item);
    if (!isModels || !wasModels) start = at;
    wasModels = isModels;
    return { item, message: start + 1, part: at - start };
  });
}

function isFromModel({ role, type }: Fields): boolean {
  if (role !== undefined) return role === "assistant";
  return !stringOf(type).endsWith("_output") && type !== "mcp_approval_response";
}

export function readHistory(items: readonly unknown[], toolbox: Toolbox): PastItem[] {
  const past: PastItem[] = [];
  const all = positioned(items);
  const spoken = new Set<number>();
  for (const { item, message } of all) if (item.type !== "reasoning" && !isBlank(item)) spoken.add(message);
  for (const { item, message, part } of all) {
    const id = stringOf(item.call_id);
    if (isCall(item)) {
      const { toolName, input: text } = toolbox.read(item);
      past.push({ type: "call", message, part, id, toolName, input: { text } });
    } else if (isResult(item)) {
      past.push({ type: "result", message, part, id, text: textOf(item.output), takes: resultTakes(item) });
    } else if (!spoken.has(message) && isBlank(item)) {
      past.push({ type: "silence", message, part, isLast: message === all.at(-1)?.message });
    }
  }
  return past;
}

function resultTakes({ output, caller }: Fields): "any-text" | "note" | "nothing" {
  if (fieldsOf(caller).type === "program") return "nothing";
  if (typeof output === "string") return "any-text";
  if (!Array.isArray(output)) return "nothing";
  return output.every(isTextPart) ? "any-text" : "note";
}

function isTextPart(part: unknown): boolean {
  return typeof fieldsOf(part).text === "string";
}

function isBlank({ role, content }: Fields): boolean {
  return role === "assistant" && listOf(content).every(isTextPart) && !/\S/.test(textOf(content));
}

export function editHistory(items: readonly unknown[], edits: Edits, toolbox: Toolbox): unknown[] {
  const edited: unknown[] = [];
  let replayed: Fields | undefined;
  for (const [at, { item, message, part }] of positioned(items).entries()) {
    const edit = edits.get(message)?.get(part);
    if (edit?.asText === undefined) {
      if (!edit?.isRemoved) edited.push(edit ? editItem(item, edit, toolbox) : items[at]);
      continue;
    }
    const role = isCall(item) ? "assistant" : "user";
    const before = canJoin(fieldsOf(edited.at(-1)), role, replayed)
      ? textOf(fieldsOf(edited.pop()).content).trimEnd()
      : "";
    replayed = { type: "message", role, content: [before, edit.asText].filter(Boolean).join("\n") };
    edited.push(replayed);
  }
  return edited;
}

/** Chat templates need the roles to alternate, so replayed text joins the message before it where it can. */
function canJoin(last: Fields, role: "assistant" | "user", lastReplayed: Fields | undefined): boolean {
  if (last.role !== role) return false;
  return role === "assistant" ? listOf(last.content).every(isTextPart) : last === lastReplayed;
}

function editItem(item: Fields, edit: Edit, toolbox: Toolbox): Fields {
  const { id, toolName, input, text, note } = edit;
  const paired = id === undefined ? item : { ...item, call_id: id };
  if (isResult(item)) return { ...paired, output: withNote(text ?? item.output, note) };
  if (!isCall(item)) return { ...item, content: Array.isArray(item.content) ? [outputText(text ?? "")] : text };
  if (toolName === undefined) return input === undefined ? paired : { ...paired, arguments: input };
  const address = toolbox.named(toolName)?.address ?? { name: toolName.trim() };
  return { ...paired, ...address, ...(input !== undefined && { arguments: input }) };
}

function withNote(output: unknown, note: string | undefined): unknown {
  if (note === undefined) return output;
  return Array.isArray(output) ? [{ type: "input_text", text: note }, ...output] : `${note}\n${stringOf(output)}`;
}

/** The reminder joins the last item where it can. Some servers reject a user message after a result or another user's. */
export function withReminder(request: Fields, reminder: string): Fields {
  const text = `\n\n${reminder}`;
  if (typeof request.input === "string") return { ...request, input: request.input + text };
  const items = inputOf(request);
  const last = fieldsOf(items.at(-1));
  const key = isResult(last) ? "output" : "content";
  const given = last[key];
  const takesText = isResult(last) ? resultTakes(last) !== "nothing" : last.role === "user";
  if (!takesText) return { ...request, input: [...items, { type: "message", role: "user", content: reminder }] };
  const longer = Array.isArray(given) ? [...given, { type: "input_text", text }] : stringOf(given) + text;
  return { ...request, input: items.with(-1, { ...last, [key]: longer }) };
}
