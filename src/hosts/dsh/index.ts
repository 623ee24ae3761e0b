import type { Part } from "../../driver/parts.js";
import type { Turn } from "../../driver/turn.js";
import { unasked } from "../../driver/whole.js";
import { LOG_CHECKS, type LoggingOptions, withLog } from "../../node/log-option.js";
import { Pipeline } from "../../pipeline.js";
import { isSameOffer } from "../harness/same-request.js";
import { Decoder } from "./decoder.js";
import { Encoder } from "./encoder.js";
import type { Chunk, DshContext, ModelRequest } from "./host.js";
import { needsOf, turnRequestOf } from "./request.js";
import { withFate } from "./results.js";
import { Sessions } from "./sessions.js";

export const name = "tool-repair";

/** The DeepSeek Harness plugin. A wrong option throws here, and names the valid ones. */
export function apply(context: DshContext, options?: LoggingOptions | null): void {
  const pipeline = new Pipeline(withLog(options ?? {}), LOG_CHECKS);
  const sessions = new Sessions();

  context.on("llm/stream", (request, next) => {
    if (!request.tools?.length || request.purpose !== undefined) return next();
    return repair(request, next(), turnFor(request, pipeline, sessions), sessions);
  });
  // First in line, so that no other plugin allows a refused call, or asks the user about it.
  context.on(
    "tools/pre-execute",
    async (execution, next) => {
      const fate = sessions.fateOf(execution);
      return fate?.isDenied ? { kind: "deny", reason: fate.record.error ?? "The call was refused." } : next();
    },
    { prepend: true },
  );
  context.on(
    "tools/post-execute",
    async (execution, result, next) => {
      const fate = sessions.fateOf(execution);
      const decision = await next();
      if (!fate) return decision;
      sessions.forget(execution);
      return pipeline.settings.notes ? withFate(decision, result, fate) : decision;
    },
    { prepend: true },
  );
}

function turnFor(request: ModelRequest, pipeline: Pipeline, sessions: Sessions): Turn {
  const offer = turnRequestOf(request);
  const waiting = sessions.begin(request);
  return waiting && isSameOffer(waiting.context.request, offer) ? waiting : pipeline.turn(offer, needsOf(request));
}

async function* repair(
  request: ModelRequest,
  source: AsyncIterable<Chunk>,
  turn: Turn,
  sessions: Sessions,
): AsyncIterable<Chunk> {
  const decoder = new Decoder();
  const encoder = new Encoder(decoder, request.sessionId !== undefined);
  let hasEnded = false;

  function drive(part: Part): Chunk[] {
    if (part.type !== "finish") return encoder.encode(turn.push(part));
    hasEnded = true;
    const { parts, ask } = unasked(turn.end(part));
    const chunks = [...encoder.encode(parts), ...(ask ? encoder.askAgain() : [])];
    // This must happen before the finish chunk goes on, since its reader may stop there.
    sessions.keep(request, encoder.fates, ask && turn);
    const last = parts.at(-1);
    for (const warning of (last?.type === "finish" && last.warnings) || [])
      console.warn(`ai-sdk-tool-repair: ${warning}`);
    return chunks;
  }

  try {
    for await (const chunk of source) yield* hasEnded ? [chunk] : decoder.push(chunk).flatMap(drive);
  } catch (error) {
    if (!hasEnded) yield* decoder.interrupt(true).flatMap(drive);
    throw error;
  }
  if (!hasEnded) yield* decoder.interrupt(false).flatMap(drive);
}
