// One OpenTelemetry span of a model's request: with the `gen_ai` attributes, or with the `ai` ones of AI SDK 5 and 6.
import { type Fields, fieldsOf, listOf, stringOf } from "../../../apis/http/fields.js";
import { isRecord } from "../../../json/value.js";
import { responseOfMessages } from "../responses.js";
import { opened, type Saved, timeIn } from "../saved.js";

/** Gives a span's attribute by its name. */
type SpanAttributes = (name: string) => unknown;

// Each store has its own spelling.
const NAME_KEYS = ["name", "operationName", "SpanName"];
const ID_KEYS = ["spanId", "spanID", "span_id", "SpanId", "id"];
const TRACE_KEYS = ["traceId", "traceID", "trace_id", "TraceId"];
const ATTRIBUTE_KEYS = ["attributes", "tags", "SpanAttributes"];
/** The span of a whole run repeats what those of its requests hold. */
const ONE_REQUEST = /^(?:chat|text_completion|generate_content)$|\.do(?:Generate|Stream)$/;
const NO_MESSAGES = "is a span of a request with no messages. Have the telemetry record inputs and outputs";
const CUT_MESSAGES = "is a span whose messages are cut off or masked. Raise the limit on the length of attributes";

export function isSpan(record: Fields): boolean {
  if ("gen_ai.operation.name" in record) return true;
  const has = (keys: readonly string[]): boolean => firstOf(record, keys) !== undefined;
  return has(NAME_KEYS) && has(TRACE_KEYS) && has(ID_KEYS) && has(ATTRIBUTE_KEYS);
}

/** A string says what is wrong. A span that is no model's request gives nothing. */
export function readSpan(span: Fields): Saved | string | undefined {
  const holders = [span, ...listOf(span.events).map(fieldsOf)];
  const found = holders.flatMap((holder) => ATTRIBUTE_KEYS.map((key) => asRecord(opened(holder[key]))));
  // Some stores make each attribute a column.
  return fromAttributes(attributesIn([...found, span]), firstOf(span, ID_KEYS), timeIn(span));
}

function firstOf(span: Fields, keys: readonly string[]): unknown {
  return keys.map((key) => span[key] ?? fieldsOf(span.context)[key]).find(Boolean);
}

export function attributesIn(holders: readonly Fields[]): SpanAttributes {
  const nested = (holder: Fields, name: string): unknown =>
    name.split(".").reduce<unknown>((inner, key) => fieldsOf(inner)[key], holder);
  return (name) => {
    const values = holders.map((holder) => holder[name] ?? nested(holder, name));
    return values.find((value) => value !== undefined && value !== null);
  };
}

export function fromAttributes(get: SpanAttributes, id: unknown, time: number | undefined): Saved | string | undefined {
  const operation = get("ai.operationId") ?? get("gen_ai.operation.name");
  const input = opened(get("gen_ai.input.messages") ?? get("ai.prompt.messages"));
  if (operation === undefined ? input === undefined : !ONE_REQUEST.test(stringOf(operation))) return undefined;
  const output = opened(get("gen_ai.output.messages")) ?? olderOutput(get);
  if (typeof input === "string" || typeof output === "string") return CUT_MESSAGES;
  if (input === undefined && listOf(output).length === 0) return NO_MESSAGES;

  const tools = listOf(opened(get("gen_ai.tool.definitions") ?? get("ai.prompt.tools"))).map(opened);
  const body = { prompt: [], tools, toolChoice: opened(get("ai.prompt.toolChoice")) };
  const response = responseOfMessages(listOf(output), id);
  const model = stringOf(get("gen_ai.request.model") ?? get("ai.model.id")) || undefined;
  return { body, messages: listOf(input), response, model, time, isOneStep: response !== undefined };
}

/** The reply in the `ai` attributes. */
function olderOutput(get: SpanAttributes): Fields[] | string {
  const [text, calls] = [get("ai.response.text") ?? get("ai.response.object"), opened(get("ai.response.toolCalls"))];
  const stopReason = get("ai.response.finishReason");
  if (typeof calls === "string") return calls;
  // With outputs switched off, a span has its finish reason and nothing else.
  if (text === undefined && calls === undefined) return [];
  const content = [
    { type: "reasoning", text: get("ai.response.reasoning") },
    { type: "text", text },
    ...listOf(calls).map((call) => ({ ...fieldsOf(call), type: "tool-call" })),
  ];
  return [{ role: "assistant", content, stopReason }];
}

/** OTLP and Jaeger list attributes as pairs. Other stores have an object. */
function asRecord(attributes: unknown): Fields {
  if (!Array.isArray(attributes)) return fieldsOf(attributes);
  return Object.fromEntries(attributes.map(fieldsOf).map(({ key, value }) => [stringOf(key), plainValue(value)]));
}

/** OTLP wraps each value in an object whose one key is its type. */
function plainValue(value: unknown): unknown {
  if (!isRecord(value)) return value;
  if (value.arrayValue) return listOf(fieldsOf(value.arrayValue).values).map(plainValue);
  return value.kvlistValue ? asRecord(listOf(fieldsOf(value.kvlistValue).values)) : Object.values(value)[0];
}
