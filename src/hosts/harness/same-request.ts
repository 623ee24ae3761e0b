import type { TurnRequest } from "../../request/request.js";

/** A harness builds its second request afresh. The turn that waits for it is of use only for the same model and tools. */
export function isSameOffer(first: TurnRequest, second: TurnRequest): boolean {
  return first.modelId === second.modelId && JSON.stringify(first.tools) === JSON.stringify(second.tools);
}
