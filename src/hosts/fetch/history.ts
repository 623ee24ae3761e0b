import { isRecord, parseStrict } from "../../json/value.js";
import { noteAfter, REFUSED, type RepairRecord, SDK_ERROR, tagged, withNote } from "../../pipeline/record.js";
import { digest } from "./digest.js";
import type { NoteStore } from "./note-store.js";
import { type Fields, fieldsOf, listOf, mapList, readCall, stringOf, withField } from "./wire.js";

/** This format has no flag for a failed call, so the start of the result has to show it. */
const FAILURE =
  /^\W{0,4}(?:(?:\w{1,40} ){0,2}\w{0,40}error\b(?!"\s*:\s*(?:null|false|""))|invalid\b|validation failed|unknown tool|the \S{1,64} tool was called with invalid)/i;

/**
 * Puts each call's note or short error into its result, and gives refused calls their own arguments back.
 * `context` is a digest of all the messages, for the calls that will answer them.
 */
export function annotate(
  given: unknown,
  { store, owner, notes }: { store: NoteStore; owner: string; notes: boolean },
): { messages: unknown; context: string } {
  // Ids repeat across steps, so a result belongs to the nearest call before it.
  const records = new Map<unknown, RepairRecord | undefined>();
  let context = "";
  const annotateCall = (fields: Fields): Fields => {
    const call = readCall(fields);
    const record = store.find({ owner, context, id: stringOf(fields.id) }, call);
    records.set(fields.id, record);
    if (record?.outcome !== "refused" && !call.input.replace(/^"/, "").startsWith(REFUSED)) return fields;
    // Servers reject a history whose arguments are not an object.
    const sent = record?.sent !== undefined && isRecord(parseStrict(record.sent)) ? record.sent : "{}";
    return withField(fields, "function", withField(fieldsOf(fields.function), "arguments", sent));
  };
  const messages = mapList(given, (message) => {
    const record = message.role === "tool" ? records.get(message.tool_call_id) : undefined;
    const annotated = record
      ? withField(message, "content", annotateResult(message.content, record, notes))
      : withField(message, "tool_calls", mapList(message.tool_calls, annotateCall));
    context = digest(`${context} ${stringOf(message.role)} ${textOf(message.content)}`);
    return annotated;
  });
  return { messages, context };
}

function textOf(content: unknown): string {
  const parts = listOf(content).map((part) => stringOf(fieldsOf(part).text));
  return stringOf(content) + parts.join("");
}

function annotateResult(content: unknown, record: RepairRecord, notes: boolean): unknown {
  const { error, outcome } = record;
  const text = textOf(content);
  const isRefused = outcome === "refused";
  // These only say at length that the arguments were bad, or quote the stand-in for a refused call's.
  if (error && typeof content === "string") {
    if (SDK_ERROR.test(text) || text === error || (isRefused && text.includes(REFUSED))) return error;
  }
  const note = isRefused ? error : notes ? noteAfter(record, FAILURE.test(text)) : undefined;
  if (!note || text.startsWith(tagged(note))) return content;
  if (Array.isArray(content)) return [{ type: "text", text: tagged(note) }, ...content];
  return typeof (content ?? "") === "string" ? withNote(text, note) : content;
}
