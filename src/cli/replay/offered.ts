import { type Fields, fieldsOf, listOf } from "../../apis/http/fields.js";
import type { Wire } from "../../apis/http/wire.js";
import type { ToolDefinition } from "../../base/tool.js";
import { isSentOnce, viewOf } from "../../hosts/ai-sdk/request.js";
import type { Model, Params } from "../../hosts/ai-sdk/shapes.js";
import type { TurnRequest } from "../../request/request.js";
import type { RequestView } from "../../request/view.js";
import { opened, type Saved } from "./saved.js";
import { WIRES } from "./wires.js";

/** A saved request, as its own host reads it. */
export interface SavedOffer {
  readonly request: TurnRequest;
  readonly isSentOnce: boolean;
  view(): Omit<RequestView, "request">;
}

/** `given` are the user's tools, which stand in for what the file lacks. */
export function offerIn(saved: Saved, given: readonly ToolDefinition[]): SavedOffer {
  // What a tool holds shows its type, however an export has spelt that.
  const tools = listOf(opened(saved.body.tools))
    .map(fieldsOf)
    .map((tool) => (tool.function ? { ...tool, type: "function" } : tool));
  const wire = wireOf(saved.body, tools);
  const offer = wire ? wireOffer(wire, { ...saved.body, tools }) : sdkOffer(saved.body, tools);
  return { ...offer, request: { ...offer.request, tools: withGiven(offer.request.tools, given, saved) } };
}

function withGiven(
  own: readonly ToolDefinition[],
  given: readonly ToolDefinition[],
  { hasMoreTools, assumedToolsOf }: Saved,
): readonly ToolDefinition[] {
  if (own.length === 0) return given;
  const isReplaced = assumedToolsOf !== undefined || own.every(({ inputSchema }) => inputSchema === undefined);
  const kept = isReplaced ? own.map((tool) => given.find(({ name }) => name === tool.name) ?? tool) : own;
  const others = hasMoreTools ? given.filter((tool) => !own.some(({ name }) => name === tool.name)) : [];
  return [...kept, ...others];
}

function wireOf(body: Fields, tools: readonly Fields[]): Wire | undefined {
  if (tools.some((tool) => tool.function || tool.custom)) return WIRES.chat;
  if (tools.some((tool) => tool.input_schema)) return WIRES.messages;
  if (tools.some((tool) => tool.inputSchema) || Array.isArray(body.prompt)) return undefined;
  if ("input" in body) return WIRES.responses;
  return tools.length === 0 ? WIRES.chat : undefined;
}

function wireOffer(wire: Wire, body: Fields): SavedOffer {
  return {
    request: wire.readRequest(body),
    isSentOnce: wire.isSentOnce?.(body) === true,
    view: () => ({ declared: wire.readTools(body), history: wire.readHistory(body) }),
  };
}

/** The AI SDK's call options. pi writes its tools in much the same way. */
function sdkOffer({ toolChoice: choice = "auto", prompt, ...body }: Fields, entries: readonly Fields[]): SavedOffer {
  const named = entries.filter(({ name }) => typeof name === "string");
  const tools = named.map(({ name, inputSchema, parameters }) => ({ name, inputSchema: inputSchema ?? parameters }));
  const toolChoice = typeof choice === "string" ? { type: choice } : fieldsOf(choice);
  const params = { ...body, prompt: listOf(prompt), tools, toolChoice } as unknown as Params;
  const view = viewOf(params, { modelId: "" } as Model);
  return { request: view.request, isSentOnce: isSentOnce(params), view: () => view };
}
