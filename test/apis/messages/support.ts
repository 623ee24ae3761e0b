import Anthropic from "@anthropic-ai/sdk";
import { expect, onTestFinished, vi } from "vitest";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { dataIn } from "../../gates/wires/wire.js";
import { eventsOf, messageOf, sseOf, streamOf } from "./server.js";

export const MESSAGES_URL = "http://127.0.0.1/v1/messages";
export const READ = {
  name: "read",
  input_schema: {
    type: "object",
    properties: { path: { type: "string" }, limit: { type: "integer" } },
    required: ["path"],
    additionalProperties: false,
  },
};
export const ASK = { model: "m", max_tokens: 99, tools: [READ], messages: [{ role: "user", content: "Go." }] };
export const LEAK = '<tool_call>{"name": "read", "arguments": {"path": "a"}}</tool_call>';

export const post = (request = {}) => ({ method: "POST", body: JSON.stringify({ ...ASK, ...request }) });

/** The body that the client gets when the server streams each list of events in turn. */
export async function streamed(responses, options = {}, request = {}): Promise<string> {
  const left = [...responses];
  const wrapped = createRepairFetch({ ...options, fetch: async () => streamOf(sseOf(left.shift())) });
  return (await wrapped(MESSAGES_URL, post({ ...request, stream: true }))).text();
}

/** A stream with no pings, whose events are this far apart on a fake clock. */
export function slowly(blocks, gapMs: number): Response {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const left = eventsOf(messageOf(blocks)).filter(({ type }) => type !== "ping");
  const pull = (output) => {
    vi.advanceTimersByTime(gapMs);
    if (left.length === 0) output.close();
    else output.enqueue(new TextEncoder().encode(sseOf([left.shift()])));
  };
  return streamOf(new ReadableStream({ pull }, { highWaterMark: 0 }));
}

/** Checks the order of a stream's events, and gives the message that the official client makes of them. */
export function wellFormed(body: string) {
  const events = dataIn(body).map((data) => JSON.parse(data));
  const indexesOf = (wanted) => events.filter(({ type }) => type === wanted).map(({ index }) => index);
  const starts = indexesOf("content_block_start");
  expect(starts).toEqual([...starts.keys()]);
  expect(indexesOf("content_block_stop")).toEqual(starts);
  const open = new Set();
  for (const { type, index } of events) {
    if (type === "content_block_start") open.add(index);
    if (type === "content_block_delta") expect(open).toContain(index);
    if (type === "content_block_stop") open.delete(index);
  }
  const types = events.map(({ type }) => type).filter((type) => type.startsWith("message_"));
  expect(types).toEqual(["message_start", "message_delta", "message_stop"]);
  expect([events[0].type, events.at(-1).type]).toEqual(["message_start", "message_stop"]);
  return new Anthropic({ apiKey: "none", fetch: async () => streamOf(body) }).messages.stream(ASK).finalMessage();
}
