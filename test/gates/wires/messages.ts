import { rejection } from "../../../examples/support/scripted-server.js";
import { call, eventsOf, messageOf, respond, sseOf, streamOf, text, thinking } from "../../apis/messages/server.js";
import { type Call, finishesIn, finishOf, parsed, SEES_ALL } from "../scene.js";
import { TOOLS } from "../tools.js";
import { dataIn, type Wire } from "./wire.js";

const REASONS = {
  stop: "end_turn",
  "tool-calls": "tool_use",
  length: "max_tokens",
  "content-filter": "refusal",
  unknown: "halted",
};
const OVERLOADED = { type: "error", error: { type: "overloaded_error", message: "The server is overloaded." } };

export const messages: Wire = {
  name: "Messages",
  path: "/messages",
  can: (stream) => [
    ...SEES_ALL,
    "request",
    "later answers",
    "history",
    "rejections",
    ...finishesIn(REASONS),
    ...(stream ? (["error parts", "finish missing"] as const) : []),
  ],

  request: ({ toolChoice, json, schema = { type: "object" }, ranBefore }, stream) => ({
    model: "m",
    max_tokens: 1000,
    stream,
    messages: [{ role: "user", content: "Go on." }, ...(ranBefore ? exchangeOf(ranBefore) : [])],
    tools: TOOLS.map(({ name, parameters }) => ({ name, input_schema: parameters })),
    tool_choice:
      typeof toolChoice === "object" ? { type: "tool", name: toolChoice.toolName } : { type: toolChoice ?? "auto" },
    output_config: json ? { format: { type: "json_schema", schema } } : undefined,
  }),

  respond(reply, stream) {
    if (reply.rejected !== undefined) return rejection(reply.rejected);
    const blocks = [
      ...(reply.reasoning ? [thinking(reply.reasoning)] : []),
      ...(reply.text ? [text(reply.text)] : []),
      ...(reply.calls ?? []).map(([name, input]) => call(name, input)),
    ];
    const message = messageOf(blocks, REASONS[finishOf(reply)]);
    if (!stream) return respond(message, false);
    const events = eventsOf(message, 11);
    if (reply.errorPart) events.splice(-2, 0, OVERLOADED);
    return streamOf(sseOf(reply.finish === "missing" ? events.slice(0, -2) : events));
  },

  read(body, stream) {
    const blocks = stream ? blocksIn(dataIn(body).map(parsed)) : (parsed(body)?.content ?? []);
    return {
      text: blocks.map((block) => block.text ?? "").join(""),
      calls: blocks.filter(({ type }) => type === "tool_use").map(({ name, input }): Call => [name, input]),
    };
  },
};

function blocksIn(events) {
  const blocks = [];
  for (const { type, index, content_block, delta } of events) {
    if (type === "content_block_start") blocks.push({ ...content_block, json: "" });
    if (delta?.text) blocks[index].text += delta.text;
    if (delta?.partial_json) blocks[index].json += delta.partial_json;
  }
  return blocks.map((block) => (block.json ? { ...block, input: parsed(block.json) } : block));
}

function exchangeOf([name, input]: Call): object[] {
  return [
    { role: "assistant", content: [{ type: "tool_use", id: "earlier", name, input }] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "earlier", content: "Done." }] },
  ];
}
