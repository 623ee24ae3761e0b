import { type LoggingOptions, settingsWithLog } from "../../node/log-option.js";
import { Preamble } from "../../pipeline/driver/preamble.js";
import { Turn } from "../../pipeline/old/turn.js";
import type { Settings } from "../../pipeline/options.js";
import type { CallFate, NativeCall } from "./call-blocks.js";
import { Chunks } from "./chunks.js";
import type { Chunk, Context, Execution, ModelRequest } from "./host.js";
import { withFate } from "./results.js";

/** What a session's last response left for later. Each response replaces it, so ids may repeat between them. */
interface Pending {
  readonly fates: Map<string, CallFate>;
  readonly awaitsRetry: boolean;
}

export const name = "tool-repair";

/** The DeepSeek Harness plugin. A wrong option throws here, and names the valid ones. */
export function apply(context: Context, options?: LoggingOptions | null): void {
  const settings = settingsWithLog(options ?? {});
  const sessions = new Map<string | undefined, Pending>();
  const fateOf = ({ agent, callId }: Execution): CallFate | undefined =>
    sessions.get(agent?.session.id)?.fates.get(callId);

  async function* repair(request: ModelRequest, source: AsyncIterable<Chunk>): AsyncIterable<Chunk> {
    const { sessionId } = request;
    const chunks = new Chunks(turnFor(request, settings, sessions.get(sessionId)?.awaitsRetry === true));
    sessions.delete(sessionId);
    let isSettled = false;
    // This must happen before the finish chunk goes on, since its reader may stop there.
    const settled = (output: Chunk[]): Chunk[] => {
      const { ending, calls } = chunks;
      if (!ending || isSettled) return output;
      isSettled = true;
      const awaitsRetry = ending.phantom === "retry";
      if (awaitsRetry || calls.fates.size > 0) sessions.set(sessionId, { fates: calls.fates, awaitsRetry });
      for (const warning of ending.warnings) console.warn(`ai-sdk-tool-repair: ${warning}`);
      return output;
    };
    try {
      for await (const chunk of source) {
        const output = settled(chunks.push(chunk));
        yield* settings.observe ? [chunk] : output;
      }
    } catch (error) {
      if (!settings.observe) yield* chunks.interrupt();
      throw error;
    }
    const rest = settled(chunks.interrupt());
    if (!settings.observe) yield* rest;
  }

  context.on("llm/stream", (request, next) => {
    return request.tools?.length && request.purpose === undefined ? repair(request, next()) : next();
  });
  // First in line, so that no other plugin allows a refused call, or asks the user about it.
  context.on(
    "tools/pre-execute",
    async (execution, next) => {
      const fate = fateOf(execution);
      return fate?.isDenied ? { kind: "deny", reason: fate.record.error ?? "The call was refused." } : next();
    },
    { prepend: true },
  );
  context.on(
    "tools/post-execute",
    async (execution, result, next) => {
      const fate = fateOf(execution);
      const decision = await next();
      if (!fate) return decision;
      const sessionId = execution.agent?.session.id;
      const fates = sessions.get(sessionId)?.fates;
      if (fates?.delete(execution.callId) && fates.size === 0) sessions.delete(sessionId);
      return settings.notes ? withFate(decision, result, fate) : decision;
    },
    { prepend: true },
  );
}

function turnFor({ model, tools = [] }: ModelRequest, settings: Settings, isRetry: boolean): Turn<NativeCall> {
  const offered = tools.map(({ name, parameters }) => ({ name, inputSchema: parameters }));
  // The harness has discarded the first attempt, so the retry has no preamble to leave out.
  const firstAttempt = isRetry ? { preamble: new Preamble(""), hasText: false } : undefined;
  return new Turn(settings, { modelId: model, tools: offered, acceptsBlankInput: true }, firstAttempt);
}
