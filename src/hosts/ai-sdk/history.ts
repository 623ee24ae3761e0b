// Reads a model's prompt, or the messages that a user passes.
import { isRecord } from "../../json/value.js";
import { type HostFields, isTextPart, textIn } from "../../request/history/content.js";
import { type ItemPlace, type PastItem, type PastResult, WHOLE } from "../../request/history/past.js";
import { recordIn } from "./shapes.js";

/** What decides whether a result is read by code, which text of ours would break. */
interface Readers {
  /** The tools that a provider defines. Its package parses their results. */
  readonly builtIn: ReadonlySet<unknown>;
  /** The calls that the model's own script made. */
  readonly scripted: Set<string>;
}

export function readItems(messages: readonly unknown[], builtIn: ReadonlySet<unknown> = new Set()): PastItem[] {
  const items: PastItem[] = [];
  const readers: Readers = { builtIn, scripted: new Set() };
  for (const [message, fields] of messages.entries()) {
    if (!isRecord(fields) || !Array.isArray(fields.content)) continue;
    for (const [part, item] of fields.content.entries()) {
      const read = isRecord(item) && readPart(item, fields.role, { message, part }, readers);
      if (read) items.push(read);
    }
    if (fields.role === "assistant" && fields.content.every(isSilent))
      items.push({ type: "silence", message, part: WHOLE });
  }
  return items;
}

function readPart(
  item: HostFields,
  role: unknown,
  { message, part }: ItemPlace,
  readers: Readers,
): PastItem | undefined {
  const { type, toolCallId, toolName, input: value, providerExecuted, providerOptions } = item;
  const id = String(toolCallId);
  if (type === "tool-result" && role === "tool") {
    const isForCode = readers.scripted.delete(id) || readers.builtIn.has(toolName);
    return new SdkResult(message, part, id, item.output, isForCode);
  }
  if (type !== "tool-call") return undefined;
  if (providerExecuted) return { type: "foreign-call", id };
  if (isScripted(item)) readers.scripted.add(id);
  const record = recordIn(providerOptions);
  return { type: "call", message, part, id, toolName: String(toolName), input: { value }, record };
}

/** Few results are looked into, and a JSON one is costly to write, so that is done only on demand. */
class SdkResult implements PastResult {
  readonly type = "result";
  private readonly output: HostFields;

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

  get isDenied(): boolean {
    return this.output.type === "execution-denied";
  }

  get content(): unknown {
    return this.output.value;
  }

  get text(): string {
    return outputText(this.output);
  }

  get takes(): PastResult["takes"] {
    const { type, value } = this.output;
    if (this.isForCode && !this.isError) return "nothing";
    if (type === "json" || type === "error-json") return "any-text";
    if (type === "text" || type === "error-text") return typeof value === "string" ? "any-text" : "nothing";
    if (type !== "content" || !Array.isArray(value)) return this.isDenied ? "note" : "nothing";
    if (value.some(isToolReference)) return "nothing";
    return value.every(isTextPart) ? "any-text" : "note";
  }
}

export function outputText({ type, value, reason }: HostFields): string {
  if (type === "json" || type === "error-json") return JSON.stringify(value) ?? "null";
  if (type === "execution-denied") return reason ? `The call was denied: ${reason}` : "The call was denied.";
  return textIn(value);
}

export function optionsOf(providerOptions: unknown): HostFields[] {
  return isRecord(providerOptions) ? Object.values(providerOptions).filter(isRecord) : [];
}

function isScripted({ providerOptions }: HostFields): boolean {
  return optionsOf(providerOptions).some(({ caller }) => isRecord(caller) && caller.type !== "direct");
}

/** Anthropic takes no text beside one. */
function isToolReference(item: unknown): boolean {
  return isRecord(item) && optionsOf(item.providerOptions).some(({ type }) => type === "tool-reference");
}

/** Reasoning that a provider signed or stored goes back as an item of its own, so its message is not empty. */
function isSilent(item: unknown): boolean {
  if (!isRecord(item) || optionsOf(item.providerOptions).length > 0) return false;
  return item.type === "reasoning" || (item.type === "text" && !/\S/.test(String(item.text)));
}
