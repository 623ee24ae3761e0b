// What a server of the Responses API sends.

const USAGE = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };

export const text = (value: string) => ({ type: "output_text", text: value, annotations: [] });
export const message = (...content: (string | object)[]) => ({
  type: "message",
  role: "assistant",
  content: content.map((part) => (typeof part === "string" ? text(part) : part)),
});
export const reasoning = (value: string) => ({
  type: "reasoning",
  summary: [],
  content: [{ type: "reasoning_text", text: value }],
  encrypted_content: "sealed",
});
export const call = (name: string, input: string | object, namespace?: string) => ({
  type: "function_call",
  name,
  ...(namespace && { namespace }),
  arguments: typeof input === "string" ? input : JSON.stringify(input),
});
export const customCall = (name: string, input: string, namespace?: string) => ({
  type: "custom_tool_call",
  name,
  ...(namespace && { namespace }),
  input,
});

/** A whole response. Its items get ids made from `turn`. */
export function responseOf(items: readonly object[], more: object = {}, turn: number | string = 0) {
  const output = items.map((item, at) => ({
    id: `item_${turn}_${at}`,
    status: "completed",
    ...("name" in item && { call_id: `call_${turn}_${at}` }),
    ...item,
  }));
  const head = { id: `resp_${turn}`, object: "response", created_at: 1, model: "m" };
  return { ...head, status: "completed", error: null, incomplete_details: null, output, usage: USAGE, ...more };
}

export const CUT = { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } };

/** The events of a response as OpenAI sends them, without their numbers. */
export function eventsOf(response, size = 7) {
  const split = (whole: string) => whole.match(new RegExp(`.{1,${size}}`, "gsu")) ?? [];
  const filled = (name: string, key: string, whole: string, more = {}) => [
    ...split(whole).map((delta) => ({ type: `response.${name}.delta`, ...more, delta })),
    { type: `response.${name}.done`, ...more, [key]: whole },
  ];
  const ofPart = (part, content_index: number) => {
    const key = part.type === "refusal" ? "refusal" : "text";
    return [
      { type: "response.content_part.added", content_index, part: { ...part, [key]: "" } },
      ...filled(part.type, key, part[key], { content_index }),
      { type: "response.content_part.done", content_index, part },
    ];
  };
  const bodyOf = (item) => {
    if (item.type === "function_call")
      return [{ arguments: "" }, filled("function_call_arguments", "arguments", item.arguments)];
    if (item.type === "custom_tool_call") return [{ input: "" }, filled("custom_tool_call_input", "input", item.input)];
    return item.content ? [{ content: [] }, item.content.flatMap(ofPart)] : [{}, []];
  };
  const items = response.output.flatMap((item, output_index: number) => {
    const [empty, events] = bodyOf(item);
    return [
      { type: "response.output_item.added", output_index, item: { ...item, ...empty, status: "in_progress" } },
      ...events.map((event) => ({ ...event, item_id: item.id, output_index })),
      { type: "response.output_item.done", output_index, item },
    ];
  });
  const started = {
    ...response,
    status: "in_progress",
    error: null,
    incomplete_details: null,
    output: [],
    usage: null,
  };
  return [
    { type: "response.created", response: started },
    { type: "response.in_progress", response: started },
    ...items,
    { type: `response.${response.status}`, response },
  ];
}

/** The spaces are not as `JSON.stringify` writes them, so an event that has been written anew shows. */
export function sseOf(events: readonly { type: string }[], isNumbered = true): string[] {
  return events.map((event, at) => {
    const data = JSON.stringify(isNumbered ? { ...event, sequence_number: at } : event);
    return `event: ${event.type}\ndata: { ${data.slice(1)}\n\n`;
  });
}

export function streamOf(chunks: readonly string[]): Response {
  const body = ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk)));
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

export function respond(response, stream: boolean): Response {
  return stream ? streamOf(sseOf(eventsOf(response))) : Response.json(response);
}
