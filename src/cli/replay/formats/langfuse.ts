// One observation from Langfuse's API, its UI or its scheduled exports. Langfuse moves a span's messages to `input`
// and `output`, and its other attributes to `metadata`. This puts them back.
import { type Fields, fieldsOf, listOf, stringOf } from "../../../apis/http/fields.js";
import { isRecord } from "../../../json/value.js";
import { isMessage, opened, type Saved, timeIn } from "../saved.js";
import { attributesIn, fromAttributes } from "./spans.js";

const TYPES = /^(?:GENERATION|SPAN|EVENT|AGENT|TOOL|CHAIN|RETRIEVER|EVALUATOR|EMBEDDING|GUARDRAIL)$/;

export function isObservation({ type, traceId, trace_id: trace }: Fields): boolean {
  return (traceId ?? trace) !== undefined && TYPES.test(stringOf(type));
}

export function readObservation(observation: Fields): Saved | string | undefined {
  if (observation.type !== "GENERATION") return undefined;
  const metadata = fieldsOf(opened(observation.metadata));
  const input = opened(observation.input);
  const moved = {
    "gen_ai.input.messages": isRecord(input) ? (input.messages ?? input.input) : asMessages(input),
    "gen_ai.tool.definitions": fieldsOf(input).tools ?? metadata.tools,
    ...outputAttributes(observation.output),
  };
  const model = observation.model ?? observation.providedModelName ?? observation.provided_model_name;
  // Some exports flatten the metadata, into keys such as `attributes.gen_ai.request.model`.
  const flat = Object.entries(metadata).map(([key, value]) => [key.replace(/^attributes\./, ""), value]);
  const kept = [fieldsOf(opened(metadata.attributes)), Object.fromEntries(flat)];
  const defaults = { "gen_ai.operation.name": "chat", "gen_ai.request.model": model };
  return fromAttributes(attributesIn([moved, ...kept, defaults]), observation.id, timeIn(observation));
}

/** A list that is still text was cut off, and stays so that the reader of spans says that. */
function asMessages(input: unknown): unknown {
  return typeof input === "string" && !/^\s*"?[[{]/.test(input) ? [{ role: "user", content: input }] : input;
}

/** Of an `ai` span, Langfuse keeps the text, the list of calls, or an object with both. */
function outputAttributes(given: unknown): Fields {
  const output = opened(given);
  if (output === undefined || output === null) return {};
  const isSdkCall = (call: unknown): boolean => fieldsOf(call).toolName !== undefined;
  const { content, tool_calls: calls, choices } = fieldsOf(output);
  if (listOf(output).some(isSdkCall)) return { "ai.response.toolCalls": output };
  if (listOf(opened(calls)).some(isSdkCall)) return { "ai.response.text": content, "ai.response.toolCalls": calls };
  const messages = choices ? listOf(choices).map((choice) => fieldsOf(choice).message) : [output].flat();
  const isItem = (item: unknown): boolean => isMessage(item) || fieldsOf(item).type === "function_call";
  if (messages.some(isItem)) return { "gen_ai.output.messages": messages };
  return { "ai.response.text": typeof given === "string" ? given : JSON.stringify(given) };
}
