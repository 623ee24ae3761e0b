// A scripted server that speaks the Messages API.
import { parsed } from "../../gates/scene.js";

export const text = (words: string) => ({ type: "text", text: words });
export const thinking = (thought: string) => ({ type: "thinking", thinking: thought, signature: "c2lnbmVk" });

let calls = 0;

/** `input` is the raw text of the arguments, faults and all. */
export const call = (name: string, input: string, more = {}) => ({
  type: "tool_use",
  id: `toolu_01Ab3Cd4Ef${calls++}`,
  name,
  input,
  ...more,
});

/** The default reason is `tool_use` when there are calls, and otherwise `end_turn`. */
export function messageOf(content, reason?: string | null) {
  const usual = content.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
  return {
    id: "msg_1",
    type: "message",
    role: "assistant",
    model: "m",
    content,
    stop_reason: reason === undefined ? usual : reason,
    stop_sequence: null,
    usage: { input_tokens: 10, output_tokens: 5 },
  };
}

function partsOf(block, size: number) {
  const pieces = (whole: string) => whole.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
  if (block.type === "text")
    return [{ ...block, text: "" }, ...pieces(block.text).map((text) => ({ type: "text_delta", text }))];
  if (block.type === "thinking")
    return [
      { ...block, thinking: "", signature: "" },
      ...pieces(block.thinking).map((thinking) => ({ type: "thinking_delta", thinking })),
      { type: "signature_delta", signature: block.signature },
    ];
  if (typeof block.input !== "string") return [block];
  const deltas = pieces(block.input).map((partial_json) => ({ type: "input_json_delta", partial_json }));
  return [{ ...block, input: {} }, ...deltas];
}

export function eventsOf({ content, stop_reason, ...message }, size = 7) {
  const usage = { ...message.usage, output_tokens: 1 };
  return [
    { type: "message_start", message: { ...message, content: [], stop_reason: null, usage } },
    ...content.flatMap((block, index) => {
      const [content_block, ...deltas] = partsOf(block, size);
      return [
        { type: "content_block_start", index, content_block },
        { type: "ping" },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ];
    }),
    {
      type: "message_delta",
      delta: { stop_reason, stop_sequence: null },
      usage: { output_tokens: message.usage.output_tokens },
    },
    { type: "message_stop" },
  ];
}

/** With a space that `JSON.stringify` doesn't write, so that an event which was written again shows. */
export function sseOf(events): string {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event).replace(":", ": ")}\n\n`).join("");
}

export function streamOf(body: BodyInit): Response {
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** Arguments that are an object go into the body as they were written. Any others stay a string, as bridges leave them. */
export function bodyOf(message): string {
  const inputs: string[] = [];
  const marked = JSON.stringify(message, (key, value) =>
    key === "input" && typeof value === "string" ? `INPUT ${inputs.push(value) - 1}` : value,
  );
  return marked.replace(/"INPUT (\d+)"/g, (_, at) => {
    const input = inputs[at] || "{}";
    return typeof parsed(input) === "object" ? input : JSON.stringify(input);
  });
}

export function respond(message, stream: boolean): Response {
  if (stream) return streamOf(sseOf(eventsOf(message)));
  return new Response(bodyOf(message), { headers: { "content-type": "application/json" } });
}

/** Each reply is a list of blocks, a whole message, or a function of the request. After the last it says "Done.". */
export function scripted(replies) {
  const requests = [];
  const answer = (request): Response => {
    const reply = replies[requests.push(request) - 1] ?? [text("Done.")];
    if (typeof reply === "function") return reply(request);
    return respond(Array.isArray(reply) ? messageOf(reply) : reply, request.stream);
  };
  const fetch = async (input, init) => answer(await new Request(input, init).json());
  return { requests, answer, fetch };
}

/** The text of each tool result in a request. */
export function resultsIn({ messages }): string[] {
  return messages
    .flatMap(({ content }) => (Array.isArray(content) ? content : []))
    .filter(({ type }) => type === "tool_result")
    .map(({ content }) => (Array.isArray(content) ? content.map((block) => block.text ?? "").join("\n") : content));
}
