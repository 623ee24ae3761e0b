import { rewritesSchemas } from "../../pipeline/old/request.js";
import type { Settings } from "../../pipeline/options.js";
import { noteAfter, readRecord, tagged } from "../../pipeline/record.js";
import { withoutAnchors } from "../../schema/anchors.js";
import type { Message, ResultMessage } from "./host.js";

/** The transcript as the model should see it: notes in the results, and schemas that suit it. The session keeps its own. */
export function messagesToSend(messages: readonly Message[], settings: Settings, modelId: string): Message[] {
  return messages.map((message) => {
    if (message.role === "toolResult" && message.toolRepair !== undefined) return withRecord(message, settings);
    if (message.role !== "system" || !message.toolsAdded || !rewritesSchemas(settings, modelId)) return message;
    const toolsAdded = message.toolsAdded.map((tool) => {
      return { ...tool, parameters: withoutAnchors(tool.parameters) };
    });
    return { ...message, toolsAdded };
  });
}

function withRecord({ toolRepair, ...result }: ResultMessage, { notes }: Settings): ResultMessage {
  const record = readRecord(toolRepair);
  if (record?.outcome === "refused" && record.error)
    return { ...result, content: [{ type: "text", text: record.error }] };
  const note = notes && record && noteAfter(record, result.isError);
  return note ? { ...result, content: [{ type: "text", text: tagged(note) }, ...result.content] } : result;
}
