import type { ToolDefinition } from "../../base/tool.js";
import { quote } from "../../calls/messages/wording.js";
import type { RepairEvent } from "../../events/event.js";
import type { Settings } from "../../options.js";
import { grammarSet } from "../../text/grammars/grammar-set.js";
import { offeredTools } from "../../text/offered-tools.js";
import type { PassedOver } from "../../text/scanner/passed-over.js";
import { Scanner } from "../../text/scanner/scanner.js";
import { SkippedCalls } from "./skipped-calls.js";

/** Why something in a reply does not run. */
export interface Reason {
  readonly code: string;
  readonly message: string;
}

const MESSAGES: Record<Exclude<PassedOver["reason"], "unknown-tool">, string> = {
  quoted: "A call is quoted: it is inside code, a block quote or quotation marks.",
  drafted: "A call is inside a thought, so it is only a draft.",
  "mid-line": "A call starts in the middle of a line, where its format counts as ordinary text.",
  "cut-off": "A call is cut off before its end, and is never completed.",
  damaged: "A call is damaged, so there is no telling where its values end.",
  "among-text": "A call has no marker. Such a call runs only as the whole reply, with no text or code fence round it.",
};
/** By the event's reason. The scanner says more exactly why a call could not be read at all. */
const NOT_RUN: Partial<Record<NonNullable<RepairEvent["reason"]>, string>> = {
  "not-enabled": "it is printed as text",
  "not-allowed": "the options don't let text run that tool",
  "no-marker": "it is text with no marker, which can be recovered only as the whole reply",
  copy: "it repeats the call before it",
  doubtful:
    "it has more text round it than its tool's effect allows, or it may be part of another call, a quotation or a discarded thought",
};
const NO_ANSWER: Record<string, string> = {
  syntax: "The reply is not JSON, or has words round the JSON that may qualify it.",
  "cut-off": "The JSON is cut off before its end, and is never completed.",
  ambiguous: "The reply has more than one reading, such as two different answers.",
};

/** What an event says about a call that doesn't run or an answer that fails, beyond the error for the model. */
export function reasonsInEvent({ outcome, reason, tool, grammar, effect, answer, issues }: RepairEvent): Reason[] {
  if (answer && outcome === "declined") {
    return issues.flatMap(({ code }) => (NO_ANSWER[code] ? { code, message: NO_ANSWER[code] } : []));
  }
  if (outcome === "limit") {
    return [{ code: "limit", message: `The ${reason} limit was reached, so the rest goes on unread.` }];
  }
  if (reason === "tool-effect") {
    const why = `The tool's effect stopped the call: ${tool ?? "it"} is taken to ${effect}, and the repair may lose something.`;
    return [{ code: reason, message: `${why} If the effect is wrong, set toolEffects (here, --tool-effects).` }];
  }
  if (reason === "debris")
    return [{ code: reason, message: `A stray ${grammar} marker holds no call, and is removed.` }];
  const why = (outcome === "stripped" || outcome === "ignored") && reason && NOT_RUN[reason];
  if (!why) return [];
  const fate = outcome === "stripped" ? "is removed" : "does not run";
  return [{ code: reason, message: `A ${grammar} call to ${tool} ${fate}, because ${why}.` }];
}

/** Asks the scanner why it leaves calls in this reply alone. `hasCall` says that the pipeline read some call in it. */
export function reasonsInText(
  text: string,
  tools: readonly ToolDefinition[],
  { options, repair }: Settings,
  hasCall: boolean,
): Reason[] {
  const offered = offeredTools(tools, repair.nameAliases, repair.toolEffects);
  const scanner = new Scanner(grammarSet(options.grammars), offered, repair.limits, {
    unmarked: "message",
    explainer: SkippedCalls,
  });
  scanner.push(text);
  const { passedOver } = scanner.end();
  const lineAt = (offset: number): string => `Line ${text.slice(0, offset).split("\n").length}`;
  // Something shaped like a call with no marker is worth a mention only when no call was found.
  const worthTelling = passedOver.filter(({ reason }) => reason !== "among-text" || !hasCall);
  return worthTelling.map((call) => ({
    code: call.reason === "drafted" ? "quoted" : call.reason,
    message: `${lineAt(call.offset)}: ${messageFor(call)}`,
  }));
}

function messageFor({ reason, toolName = "" }: PassedOver): string {
  if (reason !== "unknown-tool") return MESSAGES[reason];
  return `A call names ${quote(toolName)}, and no tool with a schema has that name.`;
}
