import type { Turn } from "../../pipeline/turn.js";
import { addUsage } from "../../pipeline/usage.js";
import { origins } from "./origins.js";
import { phantomError } from "./phantom-error.js";
import {
  type CallPart,
  type Content,
  finishOf,
  type GenerateResult,
  isClientCall,
  toCallPart,
  withFinish,
} from "./shapes.js";

export async function repairGenerated(
  doGenerate: () => PromiseLike<GenerateResult>,
  turn: Turn<CallPart>,
  abortSignal: AbortSignal | undefined,
): Promise<GenerateResult> {
  const first = applyTurn(await doGenerate(), turn);
  if (!first.retries) return first.result;
  abortSignal?.throwIfAborted();
  const { result: second } = applyTurn(await doGenerate(), turn.retry());
  const warnings = [...(first.result.warnings ?? []), ...(second.warnings ?? [])];
  return {
    ...second,
    content: [...first.result.content, ...second.content],
    usage: addUsage(first.result.usage, second.usage),
    warnings: [...new Map(warnings.map((warning) => [JSON.stringify(warning), warning])).values()],
  };
}

function applyTurn(result: GenerateResult, turn: Turn<CallPart>): { result: GenerateResult; retries: boolean } {
  const held = new Map<Content | undefined, CallPart[]>([[undefined, []]]);
  const texts = result.content.map((part) => {
    if (part.type === "reasoning") turn.reasoning(part.text);
    if (part.type === "tool-call" && !isClientCall(part)) turn.foreignCall();
    else if (part.type === "tool-call" && !turn.call(part)) held.set(part, []);
    return part.type === "text" ? turn.text(part.text) + turn.endText() : "";
  });
  const ending = turn.end(finishOf(result.finishReason));
  if (ending.phantom && ending.phantom !== "retry") throw phantomError(ending.phantom === "retryable-error");
  for (const call of ending.calls) held.get(call.source)?.push(toCallPart(call));

  const lastText = result.content.findLastIndex((part) => part.type === "text" && part.text !== "");
  const content = result.content.flatMap((part, at): Content[] => {
    if (part.type !== "text") return held.get(part) ?? [part];
    const text = texts[at] + (at === lastText ? ending.text : "");
    // A part with nothing left stays only for a provider's metadata, such as a signature.
    return text === part.text ? [part] : text === "" && !part.providerMetadata ? [] : [{ ...part, text }];
  });
  content.push(...(held.get(undefined) ?? []));
  for (const part of content) if (part.type === "tool-call") origins.set(part, turn.origin);
  const warnings = ending.warnings.map((message) => ({ type: "other", message }));
  return {
    result: {
      ...result,
      content,
      finishReason: withFinish(result.finishReason, ending.finish),
      warnings: [...(result.warnings ?? []), ...warnings],
    },
    retries: ending.phantom === "retry",
  };
}
