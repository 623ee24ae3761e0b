import type { ToolCall } from "../../base/tool.js";
import { type Fields, fieldsOf, stringOf } from "../http/fields.js";

/** Whether a call, or a piece of one, is ours to check. Custom tools and parsed arguments are not. */
export function isFunctionCall({ type, custom, function: called }: Fields): boolean {
  return (type || "function") === "function" && !custom && typeof (fieldsOf(called).arguments ?? "") === "string";
}

export function readCall(fields: Fields): ToolCall {
  const { name, arguments: input } = fieldsOf(fields.function);
  return { toolName: stringOf(name), input: stringOf(input) };
}

export function withCall(fields: Fields, { toolName: name, input }: ToolCall): Fields {
  return { ...fields, function: { ...fieldsOf(fields.function), name, arguments: input } };
}

export function withSignature(fields: Fields, signature: string | undefined): Fields {
  if (signature === undefined || fields.extra_content) return fields;
  return { ...fields, extra_content: { google: { thought_signature: signature } } };
}
