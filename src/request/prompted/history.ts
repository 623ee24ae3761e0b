import { MAX_DEPTH } from "../../base/limits.js";
import { effectOf } from "../../calls/safety/effects.js";
import { isHazardous, parseStrict } from "../../json/value.js";
import { type HostFields, textIn } from "../history/content.js";
import type { History } from "../history/history.js";
import { byResponse, Edits, inputText, type PastCall, type Step } from "../history/past.js";
import { afterResults, callsText, resultText, type StepKind } from "./wording.js";

/** A history for a model that has no tools: each response's calls are an envelope, and their results are the user's text. */
export function withStepsAsText(history: History, isJsonAnswer: boolean): History {
  const edits = new Edits();
  let read = 0;
  let userRequest = "";
  for (const steps of byResponse(history.steps)) {
    const { call: first } = steps[0] as Step;
    for (; read < first.message; read++) {
      if (history.speakerAt(read) === "user") userRequest = textIn((history.messages[read] as HostFields).content);
    }
    const envelope = callsText(steps.map(({ call }) => ({ toolName: call.toolName, input: argumentsOf(call) })));
    for (const { call } of steps) edits.add(call, { asText: call === first ? envelope : "" });
    addResults(steps, afterResults(userRequest, kindOf(steps), isJsonAnswer), edits);
  }
  // A server that stores the history has the calls of these.
  for (const item of history.items) {
    if (item.type === "result" && !edits.at(item))
      edits.add(item, { asText: resultText({ ...item, toolName: "", text: item.text }) });
  }
  return history.edited(edits);
}

/** It goes by the tools' names alone, so that a step reads the same when the tools on offer change. */
function kindOf(steps: readonly Step[]): StepKind {
  if (steps.some(({ result }) => result?.isError)) return "failed";
  const effects = steps.map(({ call }) => effectOf({ name: call.toolName, inputSchema: {} }, new Map()));
  return effects.every((effect) => effect === "read") ? "read" : "acted";
}

/** With no ids to go by, the model tells results apart by their order. So they are written in the order of their calls. */
function addResults(steps: readonly Step[], ending: string, edits: Edits): void {
  const answered = steps.flatMap(({ call, result }) => (result ? [{ toolName: call.toolName, result }] : []));
  const texts = answered.map(({ toolName, result: { text, isError = false } }) =>
    resultText({ toolName, text, isError }),
  );
  const places = answered.map(({ result }) => result).sort((a, b) => a.message - b.message || a.part - b.part);
  for (const [at, place] of places.entries()) {
    const isLast = at === places.length - 1 && ending !== "";
    edits.add(place, { asText: isLast ? `${texts[at]}\n${ending}` : (texts[at] as string) });
  }
}

function argumentsOf(call: PastCall): unknown {
  const text = inputText(call);
  const value = parseStrict(text);
  return value === undefined || isHazardous(value, MAX_DEPTH) ? text : value;
}
