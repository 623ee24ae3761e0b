import type { CallEnd, FinishPart, Part } from "../../driver/parts.js";
import { gather, type WholePart, wholeText } from "../../driver/whole.js";
import { exactFields, type Fields, fieldsOf, listOf, stringOf, withField } from "../http/fields.js";
import {
  argumentsOf,
  decodeFinish,
  foreignCallIn,
  isContent,
  isPlainCall,
  newMessage,
  readCall,
  stopFields,
  textBlock,
  thinkingBlock,
} from "./shapes.js";

/** The frame of a finish. */
interface WholeMessageFrame {
  readonly response: Fields;
  readonly blocks: readonly unknown[];
}

export function decodeWhole(response: Fields, text: string | undefined): Part[][] | undefined {
  const { content, error, id, stop_reason: reason, usage } = response;
  if (!Array.isArray(content) || error) return undefined;
  // Arguments are part of the body here, and some repairs depend on how a number was written.
  const exact = text !== undefined && content.map(fieldsOf).some(isPlainCall) ? exactFields(text) : undefined;
  const blocks = listOf((exact ?? response).content);
  const frame: WholeMessageFrame = { response, blocks };
  const finish: Part = { ...decodeFinish(stringOf(reason), usage), frame, isUnstated: !reason };
  return [[{ type: "other", responseId: stringOf(id) }, ...blocks.flatMap(decodeBlock), finish]];
}

function decodeBlock(frame: unknown): Part[] {
  const block = fieldsOf(frame);
  if (isPlainCall(block)) return [{ type: "call", block, ...readCall(block), input: argumentsOf(block), frame }];
  if (block.type === "text" && stringOf(block.text) !== "") return wholeText(stringOf(block.text), frame);
  if (block.type === "thinking") return [{ type: "reasoning", text: stringOf(block.thinking), frame }];
  return [...foreignCallIn(block), { type: "other", isContent: isContent(block), frame }];
}

export function encodeWhole([parts = []]: readonly (readonly Part[])[], request: Fields): Fields {
  const { content, finish } = gather(parts) as { content: WholePart[]; finish: FinishPart };
  const { response, blocks } = (finish.frame as WholeMessageFrame | undefined) ?? {
    response: newMessage(request),
    blocks: [],
  };
  const thought = content.map((part) => (part.type === "other" && part.thought) || "").join("");
  const encoded = [...(thought === "" ? [] : [thinkingBlock(thought)]), ...content.flatMap(encodeBlock)];
  const isSame = encoded.length === blocks.length && encoded.every((block, at) => block === blocks[at]);
  if (isSame && !finish.isChanged) return response;
  return { ...response, content: encoded, ...stopFields(finish), ...(finish.usage ? { usage: finish.usage } : {}) };
}

function encodeBlock(part: WholePart): unknown[] {
  if (part.type === "text") return [withField(fieldsOf(part.frame ?? textBlock("")), "text", part.text)];
  if (part.type === "call" && !part.isForeign) return [encodeCall(part)];
  return part.frame === undefined ? [] : [part.frame];
}

function encodeCall({ frame, id, toolName, input = "" }: CallEnd): Fields {
  const block = fieldsOf(frame ?? { type: "tool_use", id });
  if (block.name === toolName && argumentsOf(block) === input) return block;
  return { ...block, name: toolName, input: exactFields(input) ?? {} };
}
