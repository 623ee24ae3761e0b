// The one place that decides what changes in a request. A host only shows its request, and writes back what comes out.
import { replaysText, rewritesSchemas, type Settings } from "../options.js";
import { withoutAnchors } from "../schema/anchors.js";
import {
  type AdaptationList,
  type AdaptationName,
  CALL_ADAPTATIONS,
  MESSAGE_ADAPTATIONS,
  TOOL_SCHEMA_ADAPTATIONS,
} from "./adaptations/index.js";
import { bindsThinking } from "./claude.js";
import { planEdits } from "./history/edits.js";
import type { History } from "./history/history.js";
import { type LoopEnd, loopEnds, withLoopNotes } from "./history/loops.js";
import { withReminder } from "./history/reminder.js";
import { withPairs } from "./history/unpaired.js";
import { callableTools, canBePrompted, inPromptedForm } from "./prompted/form.js";
import { grammarFor } from "./prompted/grammar.js";
import { allowsCalls } from "./request.js";
import { type RequestPlan, type RequestView, withHistory, withTools } from "./view.js";

/** What sets one attempt apart from another. */
export interface Wishes {
  readonly adaptations?: ReadonlySet<AdaptationName>;
  /** It makes this a second request. */
  readonly reminder?: string | undefined;
}

export interface Planned {
  readonly plan: RequestPlan;
  /** The adaptations that changed something. */
  readonly applied: readonly AdaptationName[];
  /** The loop that the history ends in. */
  readonly loop: LoopEnd | undefined;
}

/** Every change to a request. Each is the same on every later request, apart from the reminder, so prompt caches hold. */
export function planRequest(view: RequestView, settings: Settings, wishes: Wishes = {}): Planned {
  const { adaptations = new Set(), reminder } = wishes;
  const { modelId } = view.request;
  const isPrompted = adaptations.has("prompted") && canBePrompted(view);
  const mended = mendedHistory(view, settings, isPrompted);
  const loops = settings.notes ? loopEnds(mended) : [];
  let plan: RequestPlan = { history: withLoopNotes(mended, loops) };
  if (rewritesSchemas(settings, modelId)) plan = withoutPatterns(plan, view);

  const applied: AdaptationName[] = [];
  const adapt = (list: AdaptationList): void => {
    for (const [name, adaptation] of adaptations.size > 0 ? list : []) {
      const before = plan;
      if (adaptations.has(name)) plan = adaptation(plan, view);
      if (plan !== before) applied.push(name);
    }
  };
  if (!isPrompted) adapt([...TOOL_SCHEMA_ADAPTATIONS, ...CALL_ADAPTATIONS]);
  else {
    plan = inPromptedForm(plan, view);
    applied.push("prompted");
    // A first try has no grammar, because a small model that is held to one picks `answer` and writes its call inside it.
    const wantsGrammar = reminder !== undefined && allowsCalls(view.request);
    if (wantsGrammar && adaptations.has("no-grammar")) applied.push("no-grammar");
    else if (wantsGrammar) {
      adapt(TOOL_SCHEMA_ADAPTATIONS);
      plan = { ...plan, prompted: { grammar: grammarFor(callableTools(plan, view), view.request) } };
    }
  }
  adapt(MESSAGE_ADAPTATIONS);
  if (reminder !== undefined && !bindsThinking(modelId)) plan = withHistory(plan, withReminder(plan.history, reminder));
  return { plan, applied, loop: latestLoop(loops, mended) };
}

/** The history with its notes and short errors, and without what no server can read. */
function mendedHistory(view: RequestView, settings: Settings, isPrompted: boolean): History {
  const { history, request, recall, isHistoryStored } = view;
  const { modelId, tools } = request;
  const mends = settings.history === "repair";
  const replays = !isPrompted && replaysText(settings, modelId);
  const edits = planEdits(history, { modelId, tools, notes: settings.notes, mends, replaysText: replays }, recall);
  const edited = history.edited(edits);
  return mends && !isHistoryStored ? withPairs(edited) : edited;
}

function withoutPatterns(plan: RequestPlan, view: RequestView): RequestPlan {
  return withTools(plan, view, (tool) => {
    const inputSchema = withoutAnchors(tool.inputSchema);
    return inputSchema === tool.inputSchema ? tool : { ...tool, inputSchema };
  });
}

/** A loop that the model has replied to since keeps its note, and has had its event. */
function latestLoop(loops: readonly LoopEnd[], { messages, format }: History): LoopEnd | undefined {
  const last = loops.at(-1);
  const after = last ? messages.slice(last.result.message + 1) : [];
  return after.some((message) => format.speakerOf(message) === "assistant") ? undefined : last;
}
