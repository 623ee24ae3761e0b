// What whole and streamed chat completions have in common.

import type { FinishPart } from "../../driver/parts.js";
import { type Json, plain } from "../../json/value.js";
import { randomId } from "../../request/ids.js";
import { type Fields, fieldsOf, listOf, stringOf } from "../http/fields.js";

export const REASONING_FIELDS = ["reasoning_content", "reasoning"] as const;

/** Servers that send both fields send the same text in each. */
export function reasoningIn(message: Fields): string {
  return stringOf(message.reasoning_content) || stringOf(message.reasoning);
}

export function decodeFinish(choice: Fields, usage: unknown): FinishPart {
  const { prompt_tokens: input, completion_tokens: output } = fieldsOf(usage);
  return {
    type: "finish",
    reason: stringOf(choice.finish_reason),
    detail: stringOf(choice.native_finish_reason),
    usage: usage ? plain(usage as Json) : undefined,
    inputTokens: typeof input === "number" ? input : undefined,
    outputTokens: typeof output === "number" ? output : undefined,
  };
}

export function withFinish(choice: Fields, { becomes }: FinishPart): Fields {
  return becomes ? { ...choice, finish_reason: becomes === "stop" ? "stop" : "tool_calls" } : choice;
}

/** The fields of a response that we make from an error. */
export function newHead(object: string, request: Fields): Fields {
  return { id: `chatcmpl-${randomId(24)}`, object, created: Math.floor(Date.now() / 1000), model: request.model };
}

export function errorBody(code: string, message: string): Fields {
  return { error: { message, type: "tool_repair_error", code } };
}

/** Whether a message or a delta has a picture or a sound. */
export function hasMedia({ images, audio, content }: Fields): boolean {
  const isMedia = (item: unknown): boolean => /image|audio|file/.test(stringOf(fieldsOf(item).type));
  return listOf(images).length > 0 || Boolean(audio) || listOf(content).some(isMedia);
}
