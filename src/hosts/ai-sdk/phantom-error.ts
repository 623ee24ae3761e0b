import { APICallError } from "ai";
import { PHANTOM_MESSAGE, SECOND_PHANTOM_MESSAGE } from "../../pipeline/turn.js";

export function phantomError(isRetryable: boolean): APICallError {
  const message = isRetryable ? PHANTOM_MESSAGE : SECOND_PHANTOM_MESSAGE;
  return new APICallError({ message, url: "", requestBodyValues: undefined, isRetryable });
}
