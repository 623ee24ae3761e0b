import type { FinishPart } from "../../driver/parts.js";

/** pi and DeepSeek Harness both make an error of a finish reason that they don't know, such as `eos`. */
const UNKNOWN_REASON = /^(?:Provider finish_reason|model stopped): (?<reason>.+)$/;

/** What the server said, from the one line of text that a harness keeps of a failed response. */
export function readErrorText(message: string): Pick<FinishPart, "reason" | "failure"> {
  const reason = UNKNOWN_REASON.exec(message)?.groups?.reason;
  return reason ? { reason } : { reason: "error", failure: { error: message } };
}
