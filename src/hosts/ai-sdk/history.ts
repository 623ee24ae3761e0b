import type { ToolDefinition } from "../../base/tool.js";
import { isRecord, parseStrict } from "../../json/value.js";
import { planEdits } from "../../pipeline/history/edits.js";
import { type Edit, type Edits, type PastItem, type Position, stepsIn } from "../../pipeline/history/past.js";
import { withSwitchedOff } from "../../pipeline/stages/switched-off.js";
import { recordIn } from "./shapes.js";

type Fields = Readonly<Record<string, unknown>>;

/** The part that stands for a whole message. */
const WHOLE = -1;

/**
 * A `prepareStep` function that shows the model its repair notes. It is for the hook without the middleware,
 * which does this itself.
 */
export function repairNotes<Message>({ messages }: { messages: Message[] }): { messages: Message[] } | undefined {
  const items = readHistory(messages);
  const edits = planEdits(items, stepsIn(items), { modelId: "", notes: true, mends: false, replaysText: false });
  return edits.size === 0 ? undefined : { messages: editHistory(messages, edits) as Message[] };
}

/** The offered tools, and with no schema those that ran in these messages and have since been switched off. */
export function knownTools(tools: readonly ToolDefinition[], messages: readonly unknown[]): readonly ToolDefinition[] {
  return withSwitchedOff(tools, stepsIn(readHistory(messages)));
}

/** Reads a model's prompt, or the messages that a user passes. */
export function readHistory(messages: readonly unknown[]): PastItem[] {
  const items: PastItem[] = [];
  /** In programmatic tool calling the result goes to the model's script, which a note would break. */
  const readByCode = new Set<unknown>();
  for (const [message, fields] of messages.entries()) {
    if (!isRecord(fields) || !Array.isArray(fields.content)) continue;
    for (const [part, item] of fields.content.entries()) {
      if (!isRecord(item)) continue;
      if (item.type === "tool-call" && !item.providerExecuted) {
        if (isReadByCode(item)) readByCode.add(item.toolCallId);
        items.push(readCall(item, { message, part }));
      } else if (item.type === "tool-result" && fields.role === "tool") {
        items.push(readResult(item, { message, part }, readByCode.delete(item.toolCallId)));
      }
    }
    if (fields.role === "assistant" && fields.content.every(isSilent))
      items.push({ type: "silence", message, part: WHOLE, isLast: message === messages.length - 1 });
  }
  return items;
}

function readCall({ toolCallId, toolName, input, providerOptions }: Fields, position: Position): PastItem {
  const record = recordIn(providerOptions);
  // The input of a provider's own kind of tool may rightly be text.
  const isCustom = typeof input === "string" && !record && hasItemId(providerOptions);
  return {
    type: "call",
    ...position,
    id: String(toolCallId),
    toolName: String(toolName),
    input: { value: isCustom ? {} : input },
    record,
  };
}

function readResult({ toolCallId, output }: Fields, position: Position, isForCode: boolean): PastItem {
  const { type, value, reason } = isRecord(output) ? output : ({} as Fields);
  const isError = type === "error-text" || type === "error-json";
  const isText = typeof value === "string" && (type === "text" || type === "error-text");
  const isJson = type === "json" || type === "error-json";
  const takesNote =
    type === "execution-denied" || (type === "content" && Array.isArray(value) && !value.some(isToolReference));
  let takes: "any-text" | "note" | "nothing" = isText || isJson ? "any-text" : "note";
  if ((isForCode && !isError) || (takes === "note" && !takesNote)) takes = "nothing";
  return {
    type: "result",
    ...position,
    id: String(toolCallId),
    isError,
    takes,
    // Few results are read, and a JSON one is costly to write.
    get text() {
      if (isJson) return JSON.stringify(value) ?? "null";
      const first: unknown = Array.isArray(value) ? value[0] : undefined;
      return String((isRecord(first) ? first.text : (value ?? reason)) ?? "");
    },
  };
}

function optionsOf(providerOptions: unknown): Fields[] {
  return isRecord(providerOptions) ? Object.values(providerOptions).filter(isRecord) : [];
}

function hasItemId(providerOptions: unknown): boolean {
  return optionsOf(providerOptions).some((options) => options.itemId !== undefined);
}

function isReadByCode({ providerOptions }: Fields): boolean {
  return optionsOf(providerOptions).some(({ caller }) => isRecord(caller) && caller.type !== "direct");
}

/** Anthropic takes no text beside one. */
function isToolReference(item: unknown): boolean {
  return isRecord(item) && optionsOf(item.providerOptions).some(({ type }) => type === "tool-reference");
}

/** Reasoning that a provider signed or stored goes back as an item of its own, so its message is not empty. */
function isSilent(item: unknown): boolean {
  if (!isRecord(item) || optionsOf(item.providerOptions).length > 0) return false;
  return item.type === "reasoning" || (item.type === "text" && !/\S/.test(String(item.text)));
}

/** Only the messages that change are copied. */
export function editHistory(messages: readonly unknown[], edits: Edits): unknown[] {
  return messages.flatMap((message, at) => {
    const inMessage = edits.get(at);
    if (!inMessage) return [message];
    const { content, ...rest } = message as Fields & { content: Fields[] };
    const whole = inMessage.get(WHOLE);
    if (whole?.isRemoved) return [];
    if (whole)
      return {
        ...rest,
        content: [...content.filter(({ type }) => type !== "text"), { type: "text", text: whole.text }],
      };
    const parts = content.map((item, part) => editPart(item, inMessage.get(part)));
    if (rest.role !== "tool") return { ...rest, content: parts };
    // A result that is replayed as text becomes the user's.
    const results = parts.filter(({ type }) => type !== "text");
    const texts = parts.flatMap(({ type, text }) => (type === "text" ? [text] : []));
    return [
      ...(results.length > 0 ? [{ ...rest, content: results }] : []),
      ...(texts.length > 0 ? [{ role: "user", content: [{ type: "text", text: texts.join("\n") }] }] : []),
    ];
  });
}

function editPart(item: Fields, edit: Edit | undefined): Fields {
  if (!edit) return item;
  const { id = item.toolCallId, toolName = item.toolName, input, asText } = edit;
  if (asText !== undefined) return { type: "text", text: asText };
  const named = { ...item, toolCallId: id, toolName };
  if (item.type === "tool-result") return { ...named, output: editOutput(item.output as Fields, edit) };
  return input === undefined ? named : { ...named, input: parseStrict(input) };
}

function editOutput(output: Fields, { text, note }: Edit): Fields {
  const { type, value } = output;
  const isError = type === "error-text" || type === "error-json";
  if (text !== undefined) return { ...output, type: isError ? "error-text" : "text", value: text };
  if (note === undefined) return output;
  if (type === "content") return { ...output, value: [{ type: "text", text: note }, ...(value as unknown[])] };
  if (type === "execution-denied") return { ...output, reason: `${note}\n${output.reason ?? "The call was denied."}` };
  return asText(output, (own) => `${note}\n${own}`);
}

/** A JSON result becomes text so that it can take more. */
function asText(output: Fields, change: (text: string) => string): Fields {
  const { type, value } = output;
  const text = type === "json" || type === "error-json" ? (JSON.stringify(value) ?? "null") : String(value);
  return { ...output, type: String(type).startsWith("error") ? "error-text" : "text", value: change(text) };
}

/** The reminder joins the last message where it can. Some servers reject a user message after a result or another user's. */
export function withReminder(prompt: readonly unknown[], reminder: string): unknown[] {
  const last = prompt.at(-1) as Fields | undefined;
  const content = (Array.isArray(last?.content) ? last.content : []) as Fields[];
  const item = content.at(-1);
  const withContent = (parts: Fields[]): unknown[] => prompt.with(-1, { ...last, content: parts });
  if (last?.role === "user" && item?.type === "text")
    return withContent(content.with(-1, { ...item, text: `${item.text}\n\n${reminder}` }));
  if (last?.role === "user") return withContent([...content, { type: "text", text: reminder }]);
  const output =
    last?.role === "tool" && item?.type === "tool-result" ? remindedOutput(item.output as Fields, reminder) : undefined;
  if (output) return withContent(content.with(-1, { ...item, output }));
  return [...prompt, { role: "user", content: [{ type: "text", text: reminder }] }];
}

function remindedOutput(output: Fields, reminder: string): Fields | undefined {
  const { type, value } = output;
  if (type === "execution-denied")
    return { ...output, reason: `${output.reason ?? "The call was denied."}\n\n${reminder}` };
  if (!Array.isArray(value) || type !== "content") return asText(output, (own) => `${own}\n\n${reminder}`);
  return value.some(isToolReference) ? undefined : { ...output, value: [...value, { type: "text", text: reminder }] };
}
