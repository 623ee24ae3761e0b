import { type Adaptation, withHistory } from "../view.js";

// It must not claim that the task is done, or that anything else happened.
const SHORT_REPLY = "Noted.";

/** Puts a short turn of the assistant's between a result and a user's message. */
export const replyAfterResults: Adaptation = (plan) => {
  const { format, messages } = plan.history;
  const separate = messages.flatMap((message) => format.separate?.(message) ?? [message]);
  const spaced = separate.flatMap((message, at) => {
    const followsResults = format.speakerOf(message) === "user" && format.speakerOf(separate[at - 1]) === "results";
    return followsResults ? [format.say("assistant", SHORT_REPLY), message] : [message];
  });
  return spaced.length === separate.length ? plan : withHistory(plan, plan.history.with(spaced));
};
