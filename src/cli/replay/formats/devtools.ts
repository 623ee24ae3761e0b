// One step of `.devtools/generations.json`, as the middleware or the telemetry of `@ai-sdk/devtools` writes it.
import { type Fields, fieldsOf, listOf, stringOf } from "../../../apis/http/fields.js";
import { asResponse, responseOfMessages } from "../responses.js";
import { opened, type Saved, timeIn } from "../saved.js";

export function isDevtoolsStep({ run_id: run, step_number: number, input }: Fields): boolean {
  return run !== undefined && number !== undefined && input !== undefined;
}

export function readDevtoolsStep(step: Fields): Saved {
  const body = fieldsOf(opened(step.input));
  const { error } = step;
  const output = opened(step.output);
  const failure = error ? asResponse({ id: step.id, error: { message: error } }) : undefined;
  const response = failure ?? responseOfMessages(output ? [replyIn(fieldsOf(output))] : [], step.id);
  const model = stringOf(step.model_id) || undefined;
  return { body, messages: listOf(body.prompt), response, model, time: timeIn(step), isOneStep: true };
}

/** A whole response has its `content`. A stream has its parts sorted by kind. */
function replyIn({ content, reasoningParts, textParts, toolCalls, objectText, finishReason }: Fields): Fields {
  const typed = (type: string, parts: unknown): Fields[] => listOf(parts).map((part) => ({ ...fieldsOf(part), type }));
  const answer = objectText === undefined ? [] : [{ type: "text", text: objectText }];
  const streamed = [...typed("reasoning", reasoningParts), ...typed("text", textParts), ...listOf(toolCalls)];
  const { unified = finishReason, raw } = fieldsOf(finishReason);
  return {
    role: "assistant",
    content: [...listOf(content), ...streamed, ...answer],
    // The SDK says "other" for a reason that it doesn't know.
    stopReason: (unified === "other" && raw) || unified,
  };
}
