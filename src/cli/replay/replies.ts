// One saved message in any host's shape. Each is told by its own fields, since a log may mix them.

import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import { finishOf } from "../../driver/finish.js";
import type { Part } from "../../driver/parts.js";
import { wholeText } from "../../driver/whole.js";
import { readItems as readSdkHistory } from "../../hosts/ai-sdk/history.js";
import { CallTexts } from "../../hosts/pi/call-texts.js";
import type { CallBlock } from "../../hosts/pi/host.js";
import type { PastItem, PastResult } from "../../request/history/past.js";
import { PARSED_NEEDS, type SavedReply } from "../dry-run.js";
import { WIRES } from "./wires.js";

interface MessageFormat {
  readonly needs: SavedReply["needs"];
  holds(message: Fields): boolean;
  decode(message: Fields, request: Fields): readonly Part[] | undefined;
}

const CHAT: MessageFormat = {
  needs: WIRES.chat.needs,
  holds: ({ tool_calls: calls }) => listOf(calls).length > 0,
  decode: (message, request) =>
    WIRES.chat.decodeWhole({ choices: [{ message: withTextArguments(message) }] }, request)?.[0],
};

const FORMATS: readonly MessageFormat[] = [
  CHAT,
  {
    needs: WIRES.messages.needs,
    holds: (message) => hasBlock(message, ["tool_use"]),
    decode: ({ content }, request) =>
      WIRES.messages.decodeWhole({ type: "message", role: "assistant", content }, request)?.[0],
  },
  {
    needs: WIRES.responses.needs,
    holds: ({ output }) => Array.isArray(output),
    decode: ({ output }, request) => WIRES.responses.decodeWhole({ status: "completed", output }, request)?.[0],
  },
  {
    needs: PARSED_NEEDS,
    holds: (message) => hasBlock(message, ["tool-call", "toolCall", "reasoning", "thinking"]),
    decode: ({ content }) => listOf(content).map(fieldsOf).flatMap(decodeBlock),
  },
];

export function replyIn(message: Fields, request: Fields): SavedReply | undefined {
  if (message.role !== "assistant") return undefined;
  const { needs, decode } = FORMATS.find(({ holds }) => holds(message)) ?? CHAT;
  const parts = (decode(message, request) ?? []).filter(({ type }) => type !== "finish");
  const hasCall = parts.some(({ type }) => type === "call");
  const reason = savedReason(message) || (hasCall ? "tool-calls" : "stop");
  // pi runs nothing from a response that failed.
  if (reason === "error" || reason === "aborted") return undefined;
  return { parts: [...parts, { type: "finish", reason }], needs };
}

/**
 * Few formats keep it. A log may split one reply over several messages, so only a `stopReason`, which
 * pi and our own readers set for a whole reply, is trusted to claim a call.
 */
function savedReason(message: Fields): string {
  const other = stringOf(message.stop_reason ?? message.finish_reason);
  return stringOf(message.stopReason) || (finishOf(other) === "cut" ? other : "");
}

export function isFromUser(message: Fields): boolean {
  return message.role === "user" && WIRES.messages.readHistory({}).format.speakerOf(message) === "user";
}

/** The results in one message, as its own host reads them. */
export function resultsIn(message: Fields): PastResult[] {
  return itemsIn(message).filter((item) => item.type === "result");
}

/** Roles are in lower case by now. */
function itemsIn(message: Fields): readonly PastItem[] {
  if (message.role === "toolresult") {
    const { toolCallId, content, isError } = message;
    const result = { type: "tool_result", tool_use_id: toolCallId, content, is_error: isError === true };
    return itemsIn({ role: "user", content: [result] });
  }
  if (message.call_id !== undefined) return WIRES.responses.readHistory({ input: [message] }).items;
  if (hasBlock(message, ["tool-result"])) return readSdkHistory([message]);
  return (message.role === "tool" ? WIRES.chat : WIRES.messages).readHistory({ messages: [message] }).items;
}

/** Ollama and many data sets save a chat call's arguments as an object. */
export function withTextArguments(message: Fields): Fields {
  const calls = listOf(message.tool_calls).map((given) => {
    const call = fieldsOf(given);
    if (call.custom) return call;
    const { name, arguments: input } = fieldsOf(call.function ?? call);
    return { ...call, function: { name, arguments: textOfInput(input) } };
  });
  return { ...message, tool_calls: calls };
}

export function hasBlock({ content }: Fields, types: readonly string[]): boolean {
  return listOf(content).some((block) => types.includes(stringOf(fieldsOf(block).type)));
}

/** A block of the AI SDK's or of pi's. */
function decodeBlock(block: Fields): Part[] {
  const call = (id: unknown, toolName: unknown, input: string | undefined): Part[] => {
    const isForeign = input === undefined || block.providerExecuted === true;
    return [{ type: "call", block, id: stringOf(id), toolName: stringOf(toolName), input: input ?? "", isForeign }];
  };
  switch (block.type) {
    case "text":
      return wholeText(stringOf(block.text));
    case "reasoning":
    case "thinking":
      return [{ type: "reasoning", text: stringOf(block.text ?? block.thinking) }];
    case "tool-call":
      return call(
        block.toolCallId,
        block.toolName,
        textOfInput(fieldsOf(block.error).toolInput ?? block.input ?? block.args),
      );
    case "toolCall": {
      const saved = { arguments: block.arguments, argumentsError: stringOf(block.argumentsError) };
      return call(block.id, block.name, new CallTexts().of(saved as CallBlock));
    }
    default:
      return [];
  }
}

/** Arguments that a host could not parse are saved as the text that they were. */
function textOfInput(input: unknown): string {
  return typeof input === "string" ? input : JSON.stringify(input ?? {});
}
