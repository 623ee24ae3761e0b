import { rejection } from "../../../examples/support/scripted-server.js";
import { CUT, call, eventsOf, message, reasoning, responseOf, sseOf, streamOf } from "../../apis/responses/server.js";
import { type Call, finishesIn, finishOf, parsed, SEES_ALL } from "../scene.js";
import { TOOLS } from "../tools.js";
import { dataIn, type Wire } from "./wire.js";

// The API has no reason that says "tool calls", and so no phantom calls.
const ENDINGS = {
  stop: {},
  length: CUT,
  "content-filter": { status: "incomplete", incomplete_details: { reason: "content_filter" } },
  error: { status: "failed", error: { code: "server_error", message: "The server is overloaded." } },
  unknown: { status: "cancelled" },
  missing: { status: undefined },
};

export const responses: Wire = {
  name: "Responses",
  path: "/responses",
  can: (stream) => [
    ...SEES_ALL,
    "request",
    "history",
    "rejections",
    ...finishesIn(ENDINGS),
    ...(stream ? ["error parts" as const] : []),
  ],

  request: ({ toolChoice, json, schema, ranBefore }, stream) => ({
    model: "m",
    stream,
    input: [{ role: "user", content: "Go on." }, ...(ranBefore ? exchangeOf(ranBefore) : [])],
    tools: TOOLS.map((tool) => ({ type: "function", ...tool })),
    tool_choice: typeof toolChoice === "object" ? { type: "function", name: toolChoice.toolName } : toolChoice,
    text: json ? { format: { type: schema ? "json_schema" : "json_object", schema } } : undefined,
  }),

  respond(reply, stream) {
    if (reply.rejected !== undefined) return rejection(reply.rejected);
    const items = [
      ...(reply.reasoning ? [reasoning(reply.reasoning)] : []),
      ...(reply.text ? [message(reply.text)] : []),
      ...(reply.calls ?? []).map(([name, input]) => call(name, input)),
    ];
    const response = responseOf(items, ENDINGS[finishOf(reply)]);
    if (!stream) return Response.json(response);
    const events = eventsOf(response, 11);
    if (reply.errorPart) events.splice(-1, 0, { type: "error", ...ENDINGS.error.error });
    return streamOf(sseOf(reply.finish === "missing" ? events.slice(0, -1) : events));
  },

  read(body, stream) {
    const events = stream ? dataIn(body).map(parsed) : [];
    const items = stream
      ? events.flatMap(({ type, item }) => (type === "response.output_item.done" ? [item] : []))
      : (parsed(body)?.output ?? []);
    const texts = stream
      ? events.flatMap(({ type, delta }) => (type === "response.output_text.delta" ? [delta] : []))
      : items.flatMap(({ type, content }) => (type === "message" ? content.map((part) => part.text) : []));
    const calls = items.filter(({ type }) => type === "function_call");
    return { text: texts.join(""), calls: calls.map((item): Call => [item.name, parsed(item.arguments)]) };
  },
};

function exchangeOf([name, input]: Call): object[] {
  return [
    { ...call(name, JSON.stringify(input)), call_id: "earlier" },
    { type: "function_call_output", call_id: "earlier", output: "Done." },
  ];
}
