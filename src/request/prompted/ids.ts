// A conversation is known to be in the prompted form by the ids of its own calls, so nothing has to be stored.
import { hash } from "../../base/hash.js";
import { randomId } from "../ids.js";

const RANDOM_LENGTH = 24;
const PROMPTED_ID = /^call_(?<random>[A-Za-z\d]{24})p(?<check>[a-z\d]{7})$/;

/** An id for a call from an envelope. A marked one ends in a checksum with the model's id, so another model starts afresh. */
export function promptedCallId(modelId: string, isMarked: boolean): string {
  const random = randomId(RANDOM_LENGTH);
  return isMarked ? `call_${random}p${checksum(random, modelId)}` : `call_${random}`;
}

export function isPromptedCallId(id: string, modelId: string): boolean {
  const { random, check } = PROMPTED_ID.exec(id)?.groups ?? {};
  return random !== undefined && check === checksum(random, modelId);
}

function checksum(random: string, modelId: string): string {
  return hash(random + modelId)
    .toString(36)
    .padStart(7, "0");
}
