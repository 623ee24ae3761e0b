// What an application does to its own messages, before any middleware sees them.

import { isRecord } from "../../json/value.js";
import { planEdits } from "../../request/history/edits.js";
import { UNKNOWN_OUTCOME } from "../../request/history/unpaired.js";
import { listIn } from "../../schema/keywords.js";
import { errorResult, sdkHistory } from "./history-edits.js";

/**
 * A `prepareStep` function that shows the model its repair notes. It is for the hook without the middleware,
 * which does this itself.
 */
export function repairNotes<Message>({ messages }: { messages: Message[] }): { messages: Message[] } | undefined {
  const history = sdkHistory(messages);
  const edited = history.edited(planEdits(history, { modelId: "", notes: true, mends: false, replaysText: false }));
  return edited === history ? undefined : { messages: edited.messages as Message[] };
}

/**
 * Gives each call that has no result an error result, which says that its outcome is unknown. Pressing Stop leaves such
 * calls, and the SDK then refuses the conversation. A call that awaits approval is not open.
 */
export function closeOpenCalls<Message>(messages: readonly Message[]): Message[] {
  const history = sdkHistory(messages);
  const awaiting = awaitingApproval(messages);
  const results = new Map<number, unknown[]>();
  for (const { call, result } of history.steps) {
    if (result || awaiting.has(call.id)) continue;
    // The SDK reads approvals from the last message alone, so these go straight after their calls.
    results.set(call.message, [
      ...(results.get(call.message) ?? []),
      errorResult(call.id, call.toolName, UNKNOWN_OUTCOME),
    ]);
  }
  return messages.flatMap((message, at) => {
    const content = results.get(at);
    return content ? [message, { role: "tool", content } as Message] : [message];
  });
}

/** The calls whose approval can still come, or has just come. Once the user has spoken again, it is too late for that. */
function awaitingApproval(messages: readonly unknown[]): Set<unknown> {
  const ids = new Set<unknown>();
  for (const message of messages.filter(isRecord)) {
    if (message.role === "user") ids.clear();
    for (const part of listIn(message.content).filter(isRecord)) {
      if (part.type === "tool-approval-request") ids.add(part.toolCallId);
    }
  }
  return ids;
}
