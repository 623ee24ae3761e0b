import { type Fields, fieldsOf, listOf, stringOf } from "../../apis/http/fields.js";
import type { Wire } from "../../apis/http/wire.js";
import type { ToolDefinition } from "../../base/tool.js";
import { viewOf } from "../../hosts/ai-sdk/request.js";
import type { Model, Params } from "../../hosts/ai-sdk/shapes.js";
import type { TurnRequest } from "../../request/request.js";
import { opened, type Saved } from "./saved.js";
import { WIRES } from "./wires.js";

export type SavedOffer = Omit<TurnRequest, "modelId" | "steps">;

/** What a saved request offered the model. `given` are the user's tools, which stand in for what the file lacks. */
export function offerIn({ body, hasMoreTools, assumedToolsOf }: Saved, given: readonly ToolDefinition[]): SavedOffer {
  const entries = listOf(opened(body.tools)).map(fieldsOf);
  const offer = wireOf(body, entries)?.readRequest({ ...body, tools: entries }) ?? sdkOffer(body, entries);
  if (offer.tools.length === 0 || given.length === 0)
    return offer.tools.length > 0 ? offer : { ...offer, tools: given };
  const others = new Map(given.map((tool) => [tool.name, tool]));
  const isOnlyNames = offer.tools.every(({ inputSchema }) => inputSchema === undefined);
  const tools = offer.tools.map((tool) => {
    const users = others.get(tool.name);
    others.delete(tool.name);
    return users && (isOnlyNames || assumedToolsOf) ? users : tool;
  });
  return { ...offer, tools: hasMoreTools ? [...tools, ...others.values()] : tools };
}

function wireOf(body: Fields, tools: readonly Fields[]): Wire | undefined {
  if (tools.some((tool) => tool.function || tool.custom)) return WIRES.chat;
  if (tools.some((tool) => tool.input_schema)) return WIRES.messages;
  if (tools.some((tool) => tool.inputSchema) || Array.isArray(body.prompt)) return undefined;
  if ("input" in body) return WIRES.responses;
  return tools.length === 0 ? WIRES.chat : undefined;
}

/** The AI SDK's call options. pi writes its tools in much the same way. */
function sdkOffer({ toolChoice: choice = "auto", ...body }: Fields, entries: readonly Fields[]): SavedOffer {
  const named = entries.filter(({ name }) => typeof name === "string");
  const tools = named.map(({ name, inputSchema, parameters }) => ({ name, inputSchema: inputSchema ?? parameters }));
  const toolChoice = typeof choice === "string" ? { type: choice } : fieldsOf(choice);
  const params = { ...body, prompt: [], tools, toolChoice } as unknown as Params;
  const { steps: _, ...offer } = viewOf(params, { modelId: stringOf(body.model) } as Model).request;
  return offer;
}
