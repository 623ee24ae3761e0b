import type { HostNeeds } from "../../driver/parts.js";
import { type ItemPlace, type PastItem, stepsIn } from "../../request/history/past.js";
import type { TurnRequest } from "../../request/request.js";
import type { ModelMessage, ModelRequest } from "./host.js";

export function needsOf({ sessionId }: ModelRequest): HostNeeds {
  return {
    holds: "calls",
    // A call is denied when it comes to run, where it can be told from another conversation's only by its session.
    refuses: sessionId === undefined ? "name" : "bad-json",
    resender: "host",
    isRequestFixed: true,
    runsCallsAfter: ["tool-calls"],
    acceptsBlankInput: true,
  };
}

export function turnRequestOf({ model, provider, tools = [], messages = [], maxTokens }: ModelRequest): TurnRequest {
  return {
    modelId: model,
    provider,
    tools: tools.map(({ name, parameters }) => ({ name, inputSchema: parameters })),
    maxOutputTokens: maxTokens,
    steps: () => stepsIn(readHistory(messages)),
  };
}

function readHistory(messages: readonly ModelMessage[]): PastItem[] {
  return messages.flatMap(({ content }, message) =>
    content.flatMap((block, part) => readItem(block, { message, part })),
  );
}

function readItem(block: ModelMessage["content"][number], position: ItemPlace): PastItem[] {
  if (block.type === "tool-call")
    return [{ type: "call", ...position, id: block.id, toolName: block.name, input: { text: block.arguments } }];
  if (block.type !== "tool-result") return [];
  const { toolCallId: id, content = [], isError = false } = block;
  const text = content.find((first) => first.type === "text");
  return [
    {
      type: "result",
      ...position,
      id,
      isError,
      content,
      text: text && "text" in text ? text.text : "",
      takes: "nothing",
    },
  ];
}
