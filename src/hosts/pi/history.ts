// pi's transcript, read as a history and edited for the model. The session keeps its own copy as it was.
import { type RepairRecord, readRecord } from "../../events/record.js";
import { parseStrict } from "../../json/value.js";
import { type HostFields, isTextPart, textIn, withText } from "../../request/history/content.js";
import { History, type HistoryFormat, type Speaker } from "../../request/history/history.js";
import type { Edit, MessageEdits, PastItem } from "../../request/history/past.js";
import { plannedTools, type RequestPlan, type RequestView } from "../../request/view.js";
import type { Block, Message, ResultMessage, TextBlock } from "./host.js";

const text = (text: string): TextBlock => ({ type: "text", text });

const format: HistoryFormat = {
  read: (messages) => read(messages as Message[]),
  edit: (message, edits) => [edit(message as unknown as Message, edits) as unknown as HostFields],
  say: (role, words) => ({ role, content: [text(words)], timestamp: Date.now() }),
  speakerOf(message) {
    const role = (message as Message | undefined)?.role;
    return role === "toolResult" ? "results" : (role as Speaker);
  },
};

/** pi declares its tools in system messages, and stores a call's record with its result. */
export function viewOf(messages: readonly Message[], modelId: string): RequestView {
  const tools = messages.flatMap((message) => (message.role === "system" && message.toolsAdded) || []);
  return {
    request: { modelId, tools: [] },
    declared: tools.map((tool) => ({ source: tool, name: tool.name, inputSchema: tool.parameters })),
    history: new History(format, messages.map(withOurRefusal)),
    recall: ({ result }) => result && recordIn(messages[result.message]),
  };
}

export function writeMessages(plan: RequestPlan): Message[] {
  return (plan.history.messages as Message[]).map((message) => {
    if (message.role !== "system" || !message.toolsAdded || !plan.tools) return message;
    const toolsAdded = plannedTools(message.toolsAdded, plan, (tool, sent) => ({
      ...tool,
      parameters: sent.inputSchema,
    }));
    return { ...message, toolsAdded };
  });
}

function recordIn(message: Message | undefined): RepairRecord | undefined {
  return message?.role === "toolResult" ? readRecord(message.toolRepair) : undefined;
}

/** A result without our record. pi words that of a call that we refused as if its arguments were not JSON. */
function withOurRefusal(message: Message): Message {
  if (message.role !== "toolResult" || message.toolRepair === undefined) return message;
  const { toolRepair: _, ...result } = message;
  const record = recordIn(message);
  return record?.outcome === "refused" && record.error ? { ...result, content: [text(record.error)] } : result;
}

/** There are no silences in it, since pi itself leaves an empty assistant message out of a request. */
function read(messages: readonly Message[]): PastItem[] {
  return messages.flatMap((fields, message): PastItem[] => {
    if (fields.role === "toolResult") return [readResult(fields, message)];
    // pi sends no message that broke, either.
    if (fields.role !== "assistant" || fields.stopReason === "error" || fields.stopReason === "aborted") return [];
    return fields.content.flatMap((block, part): PastItem[] => {
      if (block.type !== "toolCall") return [];
      return [{ type: "call", message, part, id: block.id, toolName: block.name, input: { value: block.arguments } }];
    });
  });
}

function readResult({ toolCallId: id, content, isError }: ResultMessage, message: number): PastItem {
  const takes = content.every(isTextPart) ? "any-text" : "note";
  return { type: "result", message, part: 0, id, isError, text: textIn(content), content, takes };
}

function edit(message: Message, edits: MessageEdits): Message {
  if (message.role === "toolResult") return editResult(message, edits.get(0) ?? {});
  if (message.role !== "assistant") return message;
  return { ...message, content: message.content.map((block, part) => editCall(block, edits.get(part))) };
}

function editCall(block: Block, edit: Edit | undefined): Block {
  if (!edit || block.type !== "toolCall") return block;
  const { id = block.id, toolName: name = block.name, input, asText } = edit;
  if (asText !== undefined) return text(asText);
  const value = input === undefined ? block.arguments : (parseStrict(input) as Record<string, unknown>);
  return { ...block, id, name, arguments: value };
}

function editResult(result: ResultMessage, edit: Edit): Message {
  const { id: toolCallId = result.toolCallId, toolName = result.toolName, note, reminder, asText } = edit;
  if (asText !== undefined) {
    const pictures = result.content.filter((block) => !isTextPart(block));
    return { role: "user", content: [text(asText), ...pictures], timestamp: result.timestamp };
  }
  const own = edit.text === undefined ? result.content : [text(edit.text)];
  const content = withText(own, { before: note, after: reminder }) as ResultMessage["content"];
  return { ...result, toolCallId, toolName, content };
}
