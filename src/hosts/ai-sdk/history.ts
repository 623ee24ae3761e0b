import type { ToolDefinition } from "../../base/tool.js";
import { isRecord } from "../../json/value.js";
import { type PastItem, type PastResult, type Position, stepsIn, WHOLE } from "../../request/history/past.js";
import { withSwitchedOff } from "../../request/switched-off.js";
import { type Metadata as Fields, recordIn } from "./shapes.js";

/** The offered tools, and with no schema those that ran in these messages and have since been switched off. */
export function knownTools(tools: readonly ToolDefinition[], messages: readonly unknown[]): readonly ToolDefinition[] {
  return withSwitchedOff(tools, stepsIn(readHistory(messages)));
}

/** Reads a model's prompt, or the messages that a user passes. */
export function readHistory(messages: readonly unknown[]): PastItem[] {
  const items: PastItem[] = [];
  const readByCode = new Set<unknown>();
  for (const [message, fields] of messages.entries()) {
    if (!isRecord(fields) || !Array.isArray(fields.content)) continue;
    for (const [part, item] of fields.content.entries()) {
      const read = isRecord(item) && readPart(item, fields.role, { message, part }, readByCode);
      if (read) items.push(read);
    }
    if (fields.role === "assistant" && fields.content.every(isSilent))
      items.push({ type: "silence", message, part: WHOLE, isLast: message === messages.length - 1 });
  }
  return items;
}

/** `readByCode` holds the ids of calls whose results go to the model's own script, which a note would break. */
function readPart(
  item: Fields,
  role: unknown,
  { message, part }: Position,
  readByCode: Set<unknown>,
): PastItem | undefined {
  const { type, toolCallId, toolName, input: value, providerExecuted, providerOptions } = item;
  const id = String(toolCallId);
  if (type === "tool-result" && role === "tool")
    return new Result(message, part, id, item.output, readByCode.delete(id));
  if (type !== "tool-call" || providerExecuted) return undefined;
  if (isReadByCode(item)) readByCode.add(id);
  return {
    type: "call",
    message,
    part,
    id,
    toolName: String(toolName),
    input: { value },
    record: recordIn(providerOptions),
  };
}

/** Few results are looked into, and a JSON one is costly to write, so that is done only on demand. */
class Result implements PastResult {
  readonly type = "result";
  private readonly output: Fields;

  constructor(
    readonly message: number,
    readonly part: number,
    readonly id: string,
    output: unknown,
    private readonly isForCode: boolean,
  ) {
    this.output = isRecord(output) ? output : {};
  }

  get isError(): boolean {
    return this.output.type === "error-text" || this.output.type === "error-json";
  }

  get text(): string {
    const { type, value, reason } = this.output;
    if (type === "json" || type === "error-json") return JSON.stringify(value) ?? "null";
    if (!Array.isArray(value)) return String(value ?? reason ?? "");
    return value.flatMap((item) => (isRecord(item) && item.type === "text" ? [item.text] : [])).join("\n");
  }

  get takes(): PastResult["takes"] {
    const { type, value } = this.output;
    if (this.isForCode && !this.isError) return "nothing";
    if (type === "json" || type === "error-json") return "any-text";
    if (type === "text" || type === "error-text") return typeof value === "string" ? "any-text" : "nothing";
    if (type !== "content" || !Array.isArray(value)) return type === "execution-denied" ? "note" : "nothing";
    if (value.some(isToolReference)) return "nothing";
    return value.every((item) => isRecord(item) && item.type === "text") ? "any-text" : "note";
  }
}

function optionsOf(providerOptions: unknown): Fields[] {
  return isRecord(providerOptions) ? Object.values(providerOptions).filter(isRecord) : [];
}

function isReadByCode({ providerOptions }: Fields): boolean {
  return optionsOf(providerOptions).some(({ caller }) => isRecord(caller) && caller.type !== "direct");
}

/** Anthropic takes no text beside one. */
export function isToolReference(item: unknown): boolean {
  return isRecord(item) && optionsOf(item.providerOptions).some(({ type }) => type === "tool-reference");
}

/** Reasoning that a provider signed or stored goes back as an item of its own, so its message is not empty. */
function isSilent(item: unknown): boolean {
  if (!isRecord(item) || optionsOf(item.providerOptions).length > 0) return false;
  return item.type === "reasoning" || (item.type === "text" && !/\S/.test(String(item.text)));
}
