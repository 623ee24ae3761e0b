import type { CallEnd, FinishPart, Part } from "../../driver/parts.js";
import { gather, type WholePart, wholeText } from "../../driver/whole.js";
import { isRecord } from "../../json/value.js";
import { type Fields, fieldsOf, listOf, stringOf, withField } from "../http/fields.js";
import { isFunctionCall, readCall, withCall, withSignature } from "./calls.js";
import { decodeFinish, hasMedia, newHead, REASONING_FIELDS, reasoningIn, withFinish } from "./shapes.js";

/** The frame of a finish. */
interface ChoiceFrame {
  readonly response: Fields;
  readonly choice: unknown;
}

export function decodeWhole(response: Fields): Part[][] | undefined {
  const { choices, error, usage, id } = response;
  if (!Array.isArray(choices) || error) return undefined;
  return choices.map((choice) => {
    const finish = decodeFinish(fieldsOf(choice), usage);
    const frame: ChoiceFrame = { response, choice };
    const start: Part = { type: "other", responseId: stringOf(id), serverName: stringOf(response.system_fingerprint) };
    return [
      start,
      ...decodeMessage(fieldsOf(fieldsOf(choice).message)),
      { ...finish, frame, isUnstated: !("finish_reason" in fieldsOf(choice)), hasSiblings: choices.length > 1 },
    ];
  });
}

function decodeMessage(message: Fields): Part[] {
  const { content, refusal, function_call: oldCall, tool_calls: calls } = message;
  const parts: Part[] = [];
  if (reasoningIn(message) !== "") parts.push({ type: "reasoning", text: reasoningIn(message), frame: message });
  if (refusal) parts.push({ type: "refusal" });
  if (hasMedia(message)) parts.push({ type: "other", isContent: true });
  if (stringOf(content) !== "") parts.push(...wholeText(stringOf(content)));
  for (const frame of listOf(content)) {
    const { type, text } = fieldsOf(frame);
    parts.push(
      ...(type === "text" && stringOf(text) !== ""
        ? wholeText(stringOf(text), frame)
        : [{ type: "other", frame } as const]),
    );
  }
  if (oldCall) parts.push({ type: "call", block: oldCall, id: "", toolName: "", input: "", isForeign: true });
  for (const frame of listOf(calls)) {
    const isForeign = !isRecord(frame) || !isFunctionCall(frame);
    parts.push({
      type: "call",
      block: {},
      id: stringOf(fieldsOf(frame).id),
      ...readCall(fieldsOf(frame)),
      isForeign,
      frame,
    });
  }
  return parts;
}

export function encodeWhole(choices: readonly (readonly Part[])[], request: Fields): Fields {
  const encoded = choices.map(encodeChoice);
  const finish = choices[0]?.at(-1) as FinishPart;
  const response = (finish.frame as ChoiceFrame | undefined)?.response ?? newHead("chat.completion", request);
  const isSame = encoded.every((choice, at) => choice === listOf(response.choices)[at]);
  if (isSame) return response;
  return {
    ...response,
    choices: encoded,
    ...(finish.isChanged && finish.usage !== undefined && { usage: finish.usage }),
  };
}

function encodeChoice(parts: readonly Part[]): unknown {
  const { content, finish } = gather(parts) as { content: WholePart[]; finish: FinishPart };
  const { choice: source = { index: 0, message: { role: "assistant", content: null } } } = (finish.frame ??
    {}) as Partial<ChoiceFrame>;
  if (!isRecord(source)) return source;
  const given = fieldsOf(source.message);
  const calls = content.flatMap((part) =>
    part.type === "call" && (part.isChanged || part.frame !== undefined) ? [encodeCall(part)] : [],
  );
  let message = withField(given, "content", contentOf(content, given.content, calls.length > 0));
  if (!isSameList(calls, listOf(given.tool_calls))) message = { ...message, tool_calls: calls };
  for (const key of REASONING_FIELDS) {
    const thoughts = content.flatMap((part) => (part.type === "reasoning" ? stringOf(fieldsOf(part.frame)[key]) : []));
    message = withField(message, key, thoughts.join("") || message[key]);
  }
  const thought = content.map((part) => (part.type === "other" && part.thought) || "").join("");
  if (thought !== "") message = { ...message, reasoning_content: reasoningIn(message) + thought };
  const choice = withFinish(message === given ? source : { ...source, message }, finish);
  return finish.isChanged ? { ...choice } : choice;
}

function contentOf(parts: readonly WholePart[], given: unknown, hasCalls: boolean): unknown {
  const items = parts.filter((part) => part.type === "text" || (part.type === "other" && part.frame !== undefined));
  if (items.some(({ frame }) => frame !== undefined) || Array.isArray(given)) {
    const list = items.map((part) =>
      part.type === "text" ? withField(fieldsOf(part.frame ?? { type: "text" }), "text", part.text) : part.frame,
    );
    return isSameList(list, listOf(given)) ? given : list;
  }
  const text = items.map((part) => (part.type === "text" ? part.text : "")).join("");
  if (text !== "") return text;
  if (stringOf(given) === "") return given;
  // A message that is only calls has null content, as a server would have sent it.
  return hasCalls ? null : "";
}

function encodeCall({ frame, id, toolName, input = "", isChanged, signature }: CallEnd): unknown {
  const fields = fieldsOf(frame ?? { id, type: "function" });
  const sent = readCall(fields);
  if (!isChanged || (frame && sent.toolName === toolName && sent.input === input)) return frame;
  return withSignature(withCall(fields, { toolName, input }), signature);
}

function isSameList(list: readonly unknown[], other: readonly unknown[]): boolean {
  return list.length === other.length && list.every((item, at) => item === other[at]);
}
