// Every change that a server's refusal can lead to. Each name is the `reason` of an `adapted` event.
import { withOneSystemMessage } from "../history/system.js";
import { SCHEMA_ADAPTATIONS, type SchemaAdaptation } from "../schemas/index.js";
import { type Adaptation, withHistory, withTools } from "../view.js";
import { callIds } from "./call-ids.js";
import { replyAfterResults } from "./reply-after-results.js";
import { supplied } from "./supplied.js";
import { toolChoice } from "./tool-choice.js";
import { toolNames } from "./tool-names.js";

/** For a request that has its tools in the usual place. */
const OF_CALLS = {
  "tool-choice": toolChoice,
  "tool-names": toolNames,
  "call-ids": callIds(/^[\w-]{1,40}$/),
  "short-call-ids": callIds(/^[a-z\d]{9}$/i),
  "reply-after-results": replyAfterResults,
  "placeholder-signature": supplied("signature"),
} satisfies Record<string, Adaptation>;

/** For any request. */
const OF_MESSAGES = {
  "system-first": (plan) => withHistory(plan, withOneSystemMessage(plan.history)),
  "blank-reasoning": supplied("reasoning"),
  "empty-content": supplied("content"),
} satisfies Record<string, Adaptation>;

/** `prompted` moves the tools into the prompt, and `no-grammar` leaves the response format out of its second try. */
export type AdaptationName =
  keyof typeof OF_CALLS | keyof typeof OF_MESSAGES | SchemaAdaptation | "prompted" | "no-grammar";

export type AdaptationList = readonly (readonly [AdaptationName, Adaptation])[];

export const CALL_ADAPTATIONS = Object.entries(OF_CALLS) as unknown as AdaptationList;
export const MESSAGE_ADAPTATIONS = Object.entries(OF_MESSAGES) as unknown as AdaptationList;
export const TOOL_SCHEMA_ADAPTATIONS: AdaptationList = Object.entries(SCHEMA_ADAPTATIONS).map(([name, loosen]) => [
  name as SchemaAdaptation,
  (plan, view) =>
    withTools(plan, view, (tool) => {
      const inputSchema = loosen(tool.inputSchema);
      return inputSchema === tool.inputSchema ? tool : { ...tool, inputSchema, isLoosened: true };
    }),
]);
