import { createRepairFetch } from "../dist/hosts/fetch/index.js";
import { fastest, type Row, times } from "./measure.js";

const EVENTS = 50_000;
const EVENTS_PER_CHUNK = 10;
/** Just outside the noise: these rows move between 2.0x and 2.6x from run to run. */
const MAX_PROSE_RATIO = 2.7;
const MAX_HISTORY_RATIO = 2;
const WORDS = "some words ";
const SCHEMA = { type: "object", properties: { command: { type: "string" } } };
const USER = [{ role: "user", content: "Go." }];
const CHAT_TOOLS = [{ type: "function", function: { name: "sh", parameters: SCHEMA } }];

const repeat = <Item>(count: number, make: (at: number) => Item): Item[] =>
  Array.from({ length: count }, (_, at) => make(at));
const chunk = (delta: object, finish_reason: string | null = null): object => ({
  id: "r",
  object: "chat.completion.chunk",
  model: "m",
  choices: [{ index: 0, delta, finish_reason }],
});

interface Api {
  readonly name: string;
  readonly route: string;
  readonly request: object;
  readonly events: () => object[];
}

const APIS: Api[] = [
  {
    name: "chat completions",
    route: "chat/completions",
    request: { messages: USER, tools: CHAT_TOOLS },
    events: () => [...repeat(EVENTS, () => chunk({ content: WORDS })), chunk({}, "stop")],
  },
  {
    name: "Messages",
    route: "messages",
    request: { messages: USER, max_tokens: 1e6, tools: [{ name: "sh", input_schema: SCHEMA }] },
    events: () => [
      { type: "message_start", message: { id: "r", type: "message", role: "assistant", content: [], usage: {} } },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      ...repeat(EVENTS, () => ({ type: "content_block_delta", index: 0, delta: { type: "text_delta", text: WORDS } })),
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: {} },
      { type: "message_stop" },
    ],
  },
  {
    name: "Responses",
    route: "responses",
    request: { input: USER, tools: [{ type: "function", name: "sh", parameters: SCHEMA }] },
    events: () => {
      const at = { item_id: "m", output_index: 0, content_index: 0 };
      const item = { type: "message", id: "m", role: "assistant", content: [] };
      const done = { ...item, content: [{ type: "output_text", text: WORDS.repeat(EVENTS) }] };
      return [
        { type: "response.created", response: { id: "r", output: [] } },
        { type: "response.output_item.added", output_index: 0, item },
        ...repeat(EVENTS, () => ({ type: "response.output_text.delta", ...at, delta: WORDS })),
        { type: "response.output_item.done", output_index: 0, item: done },
        { type: "response.completed", response: { id: "r", status: "completed", output: [done] } },
      ].map((event, sequence_number) => ({ ...event, sequence_number }));
    },
  },
];

function serverOf(events: object[]): () => Promise<Response> {
  const texts = events.map(
    (event) => `${"type" in event ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
  );
  const chunks = repeat(Math.ceil(texts.length / EVENTS_PER_CHUNK), (at) =>
    Buffer.from(texts.slice(at * EVENTS_PER_CHUNK, (at + 1) * EVENTS_PER_CHUNK).join("")),
  );
  return async () => {
    let at = 0;
    const pull = (output: ReadableStreamDefaultController): void =>
      at < chunks.length ? output.enqueue(chunks[at++]) : output.close();
    return new Response(new ReadableStream({ pull }, { highWaterMark: 0 }), {
      headers: { "content-type": "text/event-stream" },
    });
  };
}

function through(fetch: () => Promise<Response>, route: string, body: string): () => Promise<string> {
  const wrapped = createRepairFetch({ fetch, leakedCalls: "recover" });
  return async () => (await wrapped(`http://127.0.0.1/v1/${route}`, { method: "POST", body })).text();
}

export async function* wireRows(): AsyncGenerator<Row> {
  for (const { name, route, request, events } of APIS) {
    const server = serverOf(events());
    const parsing = async (): Promise<void> => {
      for await (const bytes of (await server()).body ?? [])
        for (const line of bytes.toString().split("\n")) if (line.startsWith("data")) JSON.parse(line.slice(6));
    };
    const [floor, time] = await fastest(
      9,
      parsing,
      through(server, route, JSON.stringify({ model: "m", stream: true, ...request })),
    );
    yield {
      work: `The fetch wrapper on streamed prose: ${name}`,
      figure: `${times(time / floor)} parsing each event once`,
      limit: `${MAX_PROSE_RATIO}x`,
      holds: time / floor <= MAX_PROSE_RATIO,
    };
  }

  const messages = repeat(2500, (at) => [
    {
      role: "assistant",
      content: null,
      tool_calls: [{ id: `h${at}`, type: "function", function: { name: "sh", arguments: `{"command":"ls ${at}"}` } }],
    },
    { role: "tool", tool_call_id: `h${at}`, content: "result text\n".repeat(80) },
  ]).flat();
  const body = JSON.stringify({ model: "m", tools: CHAT_TOOLS, messages });
  const server = async (): Promise<Response> =>
    Response.json({ choices: [{ message: { content: "Done." }, finish_reason: "stop" }] });
  const [floor, time] = await fastest(30, () => JSON.parse(body), through(server, "chat/completions", body));
  yield {
    work: "The fetch wrapper on 5,000 past messages",
    figure: `${times(time / floor)} parsing the body once`,
    limit: `${MAX_HISTORY_RATIO}x`,
    holds: time / floor <= MAX_HISTORY_RATIO,
  };
}
