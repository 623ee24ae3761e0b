import { type Fields, fieldsOf, listOf } from "../../apis/http/fields.js";
import type { Wire } from "../../apis/http/wire.js";
import type { ToolDefinition } from "../../base/tool.js";
import type { TurnRequest } from "../../request/request.js";
import { opened } from "./saved.js";
import { WIRES } from "./wires.js";

export type Offer = Omit<TurnRequest, "modelId" | "steps">;

/** What a saved request offered the model. `given` stands in where it has no tools. */
export function offerIn(body: Fields, given: readonly ToolDefinition[]): Offer {
  const entries = listOf(opened(body.tools)).map(fieldsOf);
  const wire = wireOf(body, entries);
  const offer = wire ? wire.readRequest({ ...body, tools: entries }) : { tools: entries.flatMap(plainTool) };
  return offer.tools.length > 0 ? offer : { ...offer, tools: given };
}

function wireOf(body: Fields, tools: readonly Fields[]): Wire | undefined {
  if (tools.some((tool) => tool.function || tool.custom)) return WIRES.chat;
  if (tools.some((tool) => tool.input_schema)) return WIRES.messages;
  if (tools.some((tool) => tool.inputSchema)) return undefined;
  if ("input" in body) return WIRES.responses;
  return tools.length === 0 ? WIRES.chat : undefined;
}

/** A tool as the AI SDK and pi write it. */
function plainTool({ name, inputSchema, parameters }: Fields): ToolDefinition[] {
  return typeof name === "string" ? [{ name, inputSchema: inputSchema ?? parameters }] : [];
}
