import { isRecord } from "../../json/value.js";
import { demandsCall, type TurnRequest } from "../request.js";
import { inlineReferences } from "../schemas/inline-references.js";
import type { SentTool } from "../view.js";

/** The JSON Schema that holds a second try to the envelope, or to `{"answer": …}` where the step allows an answer. */
export function grammarFor(tools: readonly SentTool[], request: TurnRequest): unknown {
  const calls = tools.map(({ name, inputSchema }) =>
    closed({ tool: { type: "string", enum: [name] }, arguments: embedded(inputSchema) }),
  );
  const envelope = closed({ calls: { type: "array", minItems: 1, items: { anyOf: calls } } });
  if (demandsCall(request)) return envelope;
  const { jsonAnswer } = request;
  const answer = closed({
    answer: jsonAnswer ? embedded(jsonAnswer.schema ?? { type: "object" }) : { type: "string" },
  });
  return { anyOf: [envelope, answer] };
}

function closed(properties: Record<string, unknown>): unknown {
  return { type: "object", properties, required: Object.keys(properties), additionalProperties: false };
}

/** A reference starts from the root of its schema, which is no longer the root here. */
function embedded(schema: unknown): unknown {
  const written = inlineReferences(schema);
  if (!isRecord(written)) return written;
  const { $schema: _dialect, ...rest } = written;
  return rest;
}
