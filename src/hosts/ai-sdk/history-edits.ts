import { parseStrict } from "../../json/value.js";
import { planEdits } from "../../request/history/edits.js";
import { type Edit, type Edits, stepsIn, WHOLE } from "../../request/history/past.js";
import { isToolReference, readHistory } from "./history.js";
import type { Metadata as Fields } from "./shapes.js";

/**
 * A `prepareStep` function that shows the model its repair notes. It is for the hook without the middleware,
 * which does this itself.
 */
export function repairNotes<Message>({ messages }: { messages: Message[] }): { messages: Message[] } | undefined {
  const items = readHistory(messages);
  const edits = planEdits(items, stepsIn(items), { modelId: "", notes: true, mends: false, replaysText: false });
  return edits.size === 0 ? undefined : { messages: editHistory(messages, edits) as Message[] };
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
