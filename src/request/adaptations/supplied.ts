import type { Demanded } from "../history/history.js";
import { type Adaptation, withHistory } from "../view.js";

/** Gives past replies something that the server demands of them and another model never wrote. */
export function supplied(demanded: Demanded): Adaptation {
  return (plan) => {
    const { history } = plan;
    return withHistory(plan, history.with(history.format.supply?.(history.messages, demanded) ?? history.messages));
  };
}
