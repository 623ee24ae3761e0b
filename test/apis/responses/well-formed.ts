// What the official clients may rely on in a stream.
import { accumulateResponse } from "openai/lib/responses/ResponseAccumulator";
import { expect } from "vitest";

const isLast = ({ type }) => /^response\.(?:completed|incomplete|failed)$/.test(type);
const isHead = ({ type }) => /^response\.(?:created|in_progress)$/.test(type);
const named = (events, suffix: string) => events.filter(({ type }) => type.endsWith(suffix));
const joined = (events) => named(events, ".delta").reduce((text, { delta }) => text + delta, "");

export function expectWellFormed(events): void {
  expect(events.map((event) => event.sequence_number)).toEqual(events.map((_, at) => at));
  expect(named(events, "response.created")).toEqual([events[0]]);
  expect(events.filter(isLast)).toEqual([events.at(-1)]);
  const { id, output } = events.at(-1).response;
  for (const { response } of events.filter(isHead)) expect(response.id).toBe(id);

  const ofItems = events.filter((event) => "output_index" in event);
  const indexes = ofItems.map((event) => event.output_index);
  expect(indexes, "one item after another").toEqual(indexes.toSorted((a, b) => a - b));
  expect([...new Set(indexes)]).toEqual(output.map((_, at) => at));
  expect(new Set(output.map((item) => item.id)).size, "ids").toBe(output.length);
  for (const [at, item] of output.entries()) {
    expectItem(
      item,
      ofItems.filter((event) => event.output_index === at),
    );
  }

  const snapshot = events.slice(0, -1).reduce((so, event) => accumulateResponse(event, so), undefined);
  expect(snapshot.output).toEqual(output);
}

function expectItem(item, events): void {
  const [first, ...inner] = events;
  const last = inner.pop();
  const { id, type, name, namespace, call_id } = item;
  expect(first).toMatchObject({ type: "response.output_item.added", item: { id, type } });
  expect([first.item.name, first.item.namespace, first.item.call_id]).toEqual([name, namespace, call_id]);
  expect([last?.type, last?.item]).toEqual(["response.output_item.done", item]);
  for (const event of inner) expect(event.item_id).toBe(id);
  if (type === "function_call") expectFilled(inner, "arguments", item.arguments);
  if (type === "custom_tool_call") expectFilled(inner, "input", item.input);
  for (const field of ["content", "summary"]) {
    for (const [at, part] of (item[field] ?? []).entries()) {
      expectPart(
        part,
        inner.filter((event) => event[`${field}_index`] === at),
      );
    }
  }
}

function expectPart(part, [first, ...inner]): void {
  const last = inner.pop();
  expect([first.type, last.type, last.part]).toEqual([
    expect.stringMatching(/_part\.added$/),
    expect.stringMatching(/_part\.done$/),
    part,
  ]);
  const key = part.type === "refusal" ? "refusal" : "text";
  expectFilled(inner, key, part[key]);
}

function expectFilled(events, key: string, whole: string): void {
  expect(joined(events)).toBe(whole);
  expect(named(events, ".done").map((event) => event[key])).toEqual([whole]);
  expect(named(events.slice(-1), ".done")).toHaveLength(1);
}
