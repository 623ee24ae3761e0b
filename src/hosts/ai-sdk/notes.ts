import { MAX_DEPTH } from "../../base/limits.js";
import { isHazardous, isObject, isRecord, mapChanged, parseStrict } from "../../json/value.js";
import { noteAfter, type RepairRecord, SDK_ERROR, tagged, withNote } from "../../pipeline/record.js";
import { recordIn } from "./shapes.js";

type Part = Record<string, unknown>;

/**
 * A `prepareStep` function that shows the model its repair notes. It is for the hook without the middleware,
 * which does this itself.
 */
export function repairNotes<Message>({ messages }: { messages: Message[] }): { messages: Message[] } | undefined {
  const annotated = annotate(messages, true);
  return annotated === messages ? undefined : { messages: annotated };
}

/** Puts each call's note or short error into its result. Only the messages that change are copied. */
export function annotate<Messages extends readonly unknown[]>(messages: Messages, notes: boolean): Messages {
  // Ids repeat across steps, so a result belongs to the nearest call before it.
  const records = new Map<unknown, RepairRecord | undefined>();
  const annotatePart = (part: unknown): unknown => {
    if (!isRecord(part)) return part;
    if (part.type === "tool-call") {
      const record = recordIn(part.providerOptions);
      if (record) records.set(part.toolCallId, isReadByCode(part) ? { ...record, note: undefined } : record);
      else records.delete(part.toolCallId);
      return record?.sent === undefined ? part : withSentInput(part, record.sent);
    }
    const record = part.type === "tool-result" ? records.get(part.toolCallId) : undefined;
    const output = record && isRecord(part.output) ? annotateOutput(part.output, record, notes) : part.output;
    return output === part.output ? part : { ...part, output };
  };
  return mapChanged(messages, (message) => {
    if (!isRecord(message) || !Array.isArray(message.content)) return message;
    const content = mapChanged(message.content, annotatePart);
    return content === message.content ? message : { ...message, content };
  });
}

/** In programmatic tool calling the result goes to the model's script, which a note would break. */
function isReadByCode({ providerOptions }: Part): boolean {
  return Object.values(providerOptions as Part).some(
    (options) => isRecord(options) && isRecord(options.caller) && options.caller.type !== "direct",
  );
}

/** A refused call's arguments were replaced to stop it. The model should see what it really sent. */
function withSentInput(call: Part, sent: string): Part {
  const input = parseStrict(sent);
  return { ...call, input: isObject(input) && !isHazardous(input, MAX_DEPTH) ? input : {} };
}

function annotateOutput(output: Part, record: RepairRecord, notes: boolean): Part {
  const { type, value } = output;
  const isError = type === "error-text" || type === "error-json";
  if (record.error && type === "error-text" && typeof value === "string") {
    if (SDK_ERROR.test(value) || value.endsWith(record.error))
      return value === record.error ? output : { ...output, value: record.error };
  }
  const note = notes ? noteAfter(record, isError) : undefined;
  if (!note) return output;

  if (type === "content" && Array.isArray(value)) {
    const isNoted = isRecord(value[0]) && value[0].text === tagged(note);
    return isNoted ? output : { ...output, value: [{ type: "text", text: tagged(note) }, ...value] };
  }
  if (type === "execution-denied")
    return { ...output, reason: withNote(String(output.reason ?? "The call was denied."), note) };
  if (type === "json" || type === "error-json") {
    return { ...output, type: isError ? "error-text" : "text", value: withNote(JSON.stringify(value) ?? "null", note) };
  }
  const text = (type === "text" || isError) && typeof value === "string" ? withNote(value, note) : value;
  return text === value ? output : { ...output, value: text };
}
