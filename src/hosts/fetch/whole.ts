import { isRecord } from "../../json/value.js";
import type { Ending, Turn } from "../../pipeline/old/turn.js";
import { type Exchange, type Retry, withBody } from "./exchange.js";
import {
  bySource,
  type Fields,
  fieldsOf,
  finishOf,
  isFunctionCall,
  listOf,
  mapList,
  passText,
  phantomError,
  REASONING_FIELDS,
  readCall,
  readFields,
  sumUsage,
  type WireCall,
  withField,
  withFinish,
  writeCall,
  writeFields,
} from "./wire.js";

interface Attempt {
  readonly response: Response;
  /** Absent when the response is not a completion. */
  readonly body?: Fields;
  readonly phantom?: { readonly action: NonNullable<Ending<WireCall>["phantom"]>; readonly turn: Turn<WireCall> };
}

/** Repairs a JSON response. One with nothing to change is returned itself. */
export async function repairWhole(response: Response, exchange: Exchange, retry: Retry): Promise<Response> {
  const first = await attempt(response, exchange, exchange.newTurn);
  if (first.phantom?.action !== "retry") return first.phantom ? phantomResponse(true) : first.response;
  retry.signal?.throwIfAborted();
  const { turn } = first.phantom;
  const second = await attempt(await retry.send(), exchange, () => turn.retry());
  if (second.phantom) return phantomResponse(false);
  if (!first.body || !second.body) return second.response;
  return withBody(second.response, writeFields(joined(first.body, second.body)));
}

async function attempt(response: Response, exchange: Exchange, newTurn: () => Turn<WireCall>): Promise<Attempt> {
  // A body that can't be read fails in the same way for the client.
  const text = response.ok ? await response.clone().text().catch(String) : "";
  const given = readFields(text);
  if (!Array.isArray(given?.choices) || given.error) return { response };
  try {
    let phantom: Attempt["phantom"];
    const choices = mapList(given.choices, (choice) => {
      const turn = newTurn();
      const { repaired, ending } = repairChoice(choice, turn, exchange);
      if (ending.phantom && listOf(given.choices).length === 1) phantom = { action: ending.phantom, turn };
      exchange.warn(ending.warnings);
      return repaired;
    });
    const body = withField(given, "choices", choices);
    return { response: body === given ? response : withBody(response, writeFields(body)), body, phantom };
  } catch (error) {
    exchange.fault(error);
    return { response };
  }
}

function repairChoice(
  choice: Fields,
  turn: Turn<WireCall>,
  exchange: Exchange,
): { repaired: Fields; ending: Ending<WireCall> } {
  const given = fieldsOf(choice.message);
  let message = passText(given, turn);
  const sent = listOf(given.tool_calls);
  const held = new Set<unknown>();
  for (const fields of sent) {
    if (!isRecord(fields) || !isFunctionCall(fields)) turn.foreignCall();
    else if (turn.call(readCall(fields))) exchange.remember(fields);
    else held.add(fields);
  }
  const ending = turn.end(finishOf(choice.finish_reason));
  const outgoing = bySource(ending.calls);
  const from = (fields: unknown): Fields[] =>
    outgoing(fields).map((call) => {
      const { source, newId, toolName, input, record } = call;
      const written =
        source?.toolName === toolName && source.input === input && !newId ? source.fields : writeCall(call);
      exchange.remember(written, record);
      return written;
    });
  const calls = [...sent.flatMap((fields) => (held.has(fields) ? from(fields) : [fields])), ...from(undefined)];
  if (calls.some((call, at) => call !== sent[at])) message = { ...message, tool_calls: calls };
  const content = joinContent(message.content, ending.text);
  // A message that is only calls has null content, as a server would have sent it.
  message = withField(message, "content", content === "" && given.content !== "" && calls.length > 0 ? null : content);
  const isSame = Object.keys(message).every((key) => message[key] === given[key]);
  return { repaired: withFinish(isSame ? choice : { ...choice, message }, ending.finish), ending };
}

function joinContent(first: unknown, second: unknown): unknown {
  if (!first || !second) return second || first;
  if (typeof first === "string" && typeof second === "string") return first + second;
  return [first, second].flatMap((content) =>
    typeof content === "string" ? { type: "text", text: content } : content,
  );
}

/** The answer to a retry, after what the first attempt said, with the usage of both. */
function joined(first: Fields, second: Fields): Fields {
  const earlier = fieldsOf(fieldsOf(listOf(first.choices)[0]).message);
  const choices = mapList(second.choices, (choice) => {
    const message = ["content", ...REASONING_FIELDS].reduce(
      (fields, key) => withField(fields, key, joinContent(earlier[key], fields[key]) ?? fields[key]),
      fieldsOf(choice.message),
    );
    return { ...choice, message };
  });
  return { ...second, choices, ...(isRecord(first.usage) && { usage: sumUsage(first.usage, second.usage) }) };
}

/** Clients retry a 502, and not a 422. */
function phantomResponse(isRetryable: boolean): Response {
  const headers = { "content-type": "application/json", "x-should-retry": String(isRetryable) };
  return new Response(writeFields(phantomError(isRetryable)), { status: isRetryable ? 502 : 422, headers });
}
