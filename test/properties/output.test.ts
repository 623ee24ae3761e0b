import fc from "fast-check";
import { expect, test } from "vitest";
import { unasked } from "../../src/driver/whole.js";
import { Pipeline } from "../../src/pipeline.js";
import { parsed } from "../gates/scene.js";
import { damageText, damageValue, picker, picks } from "./damage.js";
import { schemaAndValue, validCall } from "./schemas.js";
import { chunked, chunkSizes, holds, textOf } from "./support.js";

const pipeline = new Pipeline({ leakedCalls: "recover", askAgain: "off" });
const HOST = { refuses: "bad-json", resender: "relay", runsCallsAfter: ["stop"] };
const TOOLS = [{ name: "read", inputSchema: { type: "object" } }];

/** `early` is what went out before the finish. With no `sizes`, the response is a whole one. */
function answer(text, { schema, tools }, sizes?, reason = "stop") {
  const events = [];
  const request = { modelId: "m", tools, jsonAnswer: { schema } };
  const turn = pipeline.turn(request, { ...HOST, holds: sizes ? "calls" : "whole" }, (event) => events.push(event));
  const textIn = (parts) => parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  const chunks = sizes ? chunked(text, sizes) : [text];
  const early = textIn(chunks.flatMap((chunk) => turn.push({ type: "text", block: "text", text: chunk })));
  const shown = early + textIn(unasked(turn.end({ type: "finish", reason })).parts);
  expect(events.filter(({ outcome }) => outcome === "error")).toEqual([]);
  return { early, shown, value: parsed(shown), events };
}

const tools = fc.constantFrom([], TOOLS);
const before = fc.constantFrom("", "", "\n", "```json\n", "Here it is: ", '<think>{"a": "</think>\n');
const after = fc.constantFrom("", "", "\n", "\n```", "\nHope this helps!");
const layout = fc.constantFrom(undefined, 1, "\t");

const damaged = fc.tuple(validCall, picks).map(([{ schema, value }, numbers]) => {
  const pick = picker(numbers);
  return { schema, value, text: damageText(damageValue(value, schema, pick), pick) };
});
const nearlyValid = schemaAndValue.map(([schema, value]) => ({ schema, text: JSON.stringify(value) }));
const noise = textOf(['{"path":"a"}', '"path":', "```", "<think>", "</think>", "Here it is:"], 12).map((text) => ({
  text,
}));

test("any chunking gives the same object, and so does a whole response unless text had to be taken back", () => {
  const replies = fc.oneof(damaged, nearlyValid, noise);
  holds(replies, tools, before, after, chunkSizes, ({ schema, text }, tools, before, after, sizes) => {
    const reply = before + text + after;
    const streamed = answer(reply, { schema, tools }, sizes);
    expect(streamed.value).toEqual(answer(reply, { schema, tools }, [reply.length + 1]).value);
    const isTooLate = streamed.events.some(({ reason }) => reason === "already-sent");
    // A stream leaves in the text a thought that has only its closing tag.
    if (!isTooLate && !text.includes("</think>"))
      expect(streamed.value).toEqual(answer(reply, { schema, tools }).value);
    if (isTooLate) expect(streamed.value).toEqual(parsed(reply));
  });
});

test("a repair gives the answer that was meant", () => {
  holds(damaged, before, chunkSizes, ({ schema, value, text }, before, sizes) => {
    const seen = answer(before + text, { schema, tools: [] }, sizes);
    if (seen.events.some(({ outcome }) => outcome === "repaired"))
      expect(seen.value).toEqual(parsed(JSON.stringify(value)));
  });
});

test("a valid answer is unchanged, and has all gone out before the finish", () => {
  holds(validCall, tools, layout, chunkSizes, ({ schema, value }, tools, indent, sizes) => {
    const text = JSON.stringify(value, null, indent);
    expect(answer(text, { schema, tools }, sizes)).toMatchObject({ early: text, shown: text, events: [] });
    expect(answer(text, { schema, tools })).toMatchObject({ shown: text, events: [] });
  });
});

test("a cut-off answer never becomes an object", () => {
  const finishes = fc.constantFrom("stop", "length");
  const delivery = fc.option(chunkSizes, { nil: undefined });
  holds(validCall, before, fc.nat(), finishes, delivery, ({ schema, value }, before, cut, reason, sizes) => {
    const text = JSON.stringify(value);
    const length = cut % text.length;
    // As in a call, the last brace alone may be added where no field could have followed.
    const isFull = Object.keys(schema.properties).every((key) => key in value) && /[\]}]\}$/.test(text);
    const mayClose = reason === "stop" && length === text.length - 1 && isFull;
    const seen = answer(before + text.slice(0, length), { schema, tools: [] }, sizes, reason);
    expect(mayClose ? [undefined, parsed(text)] : [undefined]).toContainEqual(seen.value);
  });
});
