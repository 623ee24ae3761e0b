// How the SDK writes its messages.

import { isRecord, mapChanged, parseStrict } from "../../json/value.js";
import { type HostFields, isBlank, isTextPart, joinContents, withText } from "../../request/history/content.js";
import { type Demanded, History, type HistoryFormat, type Speaker } from "../../request/history/history.js";
import { type Edit, type MessageEdits, WHOLE } from "../../request/history/past.js";
import { PLACEHOLDER_SIGNATURE } from "../../request/signature.js";
import { listIn } from "../../schema/keywords.js";
import { optionsOf, outputText, readItems } from "./history.js";

/** `builtIn` names the tools that a provider defines. */
export function sdkHistory(messages: readonly unknown[], builtIn?: ReadonlySet<unknown>): History {
  const format: HistoryFormat = {
    edit,
    speakerOf,
    read: (all) => readItems(all, builtIn),
    say: (role, text) => ({ role, content: role === "system" ? text : [{ type: "text", text }] }),
    answer: ({ id, toolName }, text) => ({ role: "tool", content: [errorResult(id, toolName, text)] }),
    supply: (all, demanded) =>
      mapChanged(all, (one) => (isRecord(one) && one.role === "assistant" ? supply(one, demanded) : one)),
  };
  return new History(format, messages);
}

export function errorResult(toolCallId: string, toolName: string, value: string): HostFields {
  return { type: "tool-result", toolCallId, toolName, output: { type: "error-text", value } };
}

function speakerOf(message: unknown): Speaker | undefined {
  const role = isRecord(message) ? message.role : undefined;
  return role === "tool" ? "results" : (role as Speaker | undefined);
}

function edit(message: HostFields, edits: MessageEdits): HostFields[] {
  const given = message.content as HostFields[];
  const whole = edits.get(WHOLE);
  if (whole)
    return [
      { ...message, content: [...given.filter((part) => !isTextPart(part)), { type: "text", text: whole.text }] },
    ];
  let content: unknown = [];
  const words: HostFields[] = [];
  for (const [at, part] of given.entries()) {
    const inPart = edits.get(at);
    const text = [{ type: "text", text: inPart?.asText }];
    if (inPart?.asText === undefined) (content as unknown[]).push(editPart(part, inPart));
    else if (message.role === "tool") words.push({ role: "user", content: [...text, ...filesIn(part.output)] });
    else content = joinContents(content, text, "\n");
  }
  return listIn(content).length > 0 ? [{ ...message, content }, ...words] : words;
}

function editPart(part: HostFields, edit: Edit | undefined): HostFields {
  if (!edit) return part;
  const { id = part.toolCallId, toolName = part.toolName, input } = edit;
  const named = { ...part, toolCallId: id, toolName };
  if (part.type === "tool-result") return { ...named, output: editOutput(part.output as HostFields, edit) };
  return input === undefined ? named : { ...named, input: parseStrict(input) };
}

function editOutput(output: HostFields, { text, note, reminder }: Edit): HostFields {
  if (text === undefined && note === undefined && reminder === undefined) return output;
  const added = { before: note, after: reminder };
  const { type, value, reason } = output;
  if (type === "execution-denied") return { ...output, reason: withText(reason ?? outputText(output), added) };
  if (type === "content" && text === undefined) return { ...output, value: withText(value, added) };
  // A JSON result becomes text so that it can take more.
  const asText = String(type).startsWith("error") ? "error-text" : "text";
  return { ...output, type: asText, value: withText(text ?? outputText(output), added) };
}

/** The pictures and files of a result, as parts of a user's message. Each version of the SDK has its own names for them. */
function filesIn(output: unknown): HostFields[] {
  const items = isRecord(output) && output.type === "content" ? listIn(output.value).filter(isRecord) : [];
  return items.flatMap(({ type, url, ...file }) => {
    const data = file.data ?? (typeof url === "string" ? new URL(url) : undefined);
    const mediaType = file.mediaType ?? (type === "image-url" ? "image/*" : "application/octet-stream");
    return data === undefined ? [] : [{ ...file, type: "file", data, mediaType }];
  });
}

function supply(message: HostFields, demanded: Demanded): HostFields {
  const parts = listIn(message.content).filter(isRecord);
  const firstCall = parts.findIndex(({ type }) => type === "tool-call");
  if (demanded === "reasoning") {
    const hasReasoning = parts.some(({ type, text }) => type === "reasoning" && text !== "");
    return hasReasoning ? message : { ...message, content: [{ type: "reasoning", text: " " }, ...parts] };
  }
  const call = parts[firstCall];
  if (!call) return message;
  if (demanded === "content") {
    // `@ai-sdk/openai-compatible` writes null for no text, and copies these options onto the message.
    return isBlank(parts.filter(isTextPart)) ? withOption(message, "openaiCompatible", { content: "" }) : message;
  }
  if (optionsOf(call.providerOptions).some(({ thoughtSignature }) => thoughtSignature)) return message;
  return {
    ...message,
    content: parts.with(firstCall, withOption(call, "google", { thoughtSignature: PLACEHOLDER_SIGNATURE })),
  };
}

export function withOption<Holder extends object>(holder: Holder, provider: string, option: HostFields): Holder {
  const { providerOptions: given } = holder as { providerOptions?: Record<string, HostFields> };
  return { ...holder, providerOptions: { ...given, [provider]: { ...given?.[provider], ...option } } };
}
