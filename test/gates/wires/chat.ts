import { rejection } from "../../../examples/support/scripted-server.js";
import { type Call, finishesIn, finishOf, parsed, pieces, type Reply, SEES_ALL } from "../scene.js";
import { TOOLS } from "../tools.js";
import { dataIn, eventStream, type Wire } from "./wire.js";

const FINISHES = {
  stop: "stop",
  "tool-calls": "tool_calls",
  length: "length",
  "content-filter": "content_filter",
  error: "error",
  unknown: "halted",
  missing: null,
};
const HEAD = { id: "reply", created: 0, model: "m" };

export const chat: Wire = {
  name: "chat completions",
  path: "/chat/completions",
  can: (stream) => [
    ...SEES_ALL,
    "request",
    "later answers",
    "history",
    "rejections",
    ...finishesIn(FINISHES),
    ...(stream ? ["error parts" as const] : []),
  ],

  request: ({ toolChoice, json, schema, ranBefore }, stream) => ({
    model: "m",
    stream,
    messages: [{ role: "user", content: "Go on." }, ...(ranBefore ? exchangeOf(ranBefore) : [])],
    tools: TOOLS.map((tool) => ({ type: "function", function: tool })),
    tool_choice:
      typeof toolChoice === "object" ? { type: "function", function: { name: toolChoice.toolName } } : toolChoice,
    response_format: json
      ? { type: schema ? "json_schema" : "json_object", json_schema: schema && { schema } }
      : undefined,
  }),

  respond(reply, stream) {
    if (reply.rejected !== undefined) return rejection(reply.rejected);
    return stream ? streamed(reply) : whole(reply);
  },

  read(body, stream) {
    const choices = (stream ? dataIn(body) : [body]).flatMap((data) => parsed(data)?.choices ?? []);
    const calls: { name: string; input: string }[] = [];
    let text = "";
    for (const { message, delta = message } of choices) {
      text += delta.content ?? "";
      for (const { index = calls.length, function: called } of delta.tool_calls ?? []) {
        calls[index] ??= { name: "", input: "" };
        calls[index].name ||= called?.name ?? "";
        calls[index].input += called?.arguments ?? "";
      }
    }
    return { text, calls: calls.map(({ name, input }): Call => [name, parsed(input)]) };
  },
};

function wireCall(name: string, input: string, index: number) {
  return { id: `call_${index}`, type: "function", function: { name, arguments: input } };
}

function exchangeOf([name, input]: Call): object[] {
  const call = { ...wireCall(name, JSON.stringify(input), 0), id: "earlier" };
  return [
    { role: "assistant", content: null, tool_calls: [call] },
    { role: "tool", tool_call_id: call.id, content: "Done." },
  ];
}

function whole(reply: Reply): Response {
  const message = {
    role: "assistant",
    content: reply.text ?? null,
    reasoning_content: reply.reasoning,
    tool_calls: reply.calls?.map(([name, input], index) => wireCall(name, input, index)),
  };
  return Response.json({ ...HEAD, choices: [{ index: 0, message, finish_reason: FINISHES[finishOf(reply)] }] });
}

function streamed(reply: Reply): Response {
  const deltas = [
    { role: "assistant" },
    ...pieces(reply.reasoning).map((reasoning_content) => ({ reasoning_content })),
    ...pieces(reply.text).map((content) => ({ content })),
    ...(reply.calls ?? []).flatMap(([name, input], index) => [
      { tool_calls: [{ index, ...wireCall(name, "", index) }] },
      ...pieces(input).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const chunks = [
    ...deltas.map((delta) => ({ ...HEAD, choices: [{ index: 0, delta, finish_reason: null }] })),
    ...(reply.errorPart ? [{ error: { message: "The server is overloaded." } }] : []),
    { ...HEAD, choices: [{ index: 0, delta: {}, finish_reason: FINISHES[finishOf(reply)] }] },
  ];
  return eventStream([...chunks.map((chunk) => `data: ${JSON.stringify(chunk)}`), "data: [DONE]"]);
}
