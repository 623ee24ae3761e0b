import { answered } from "../../calls/validator/question.js";
import type { Part } from "../parts.js";
import type { ResponseEnding } from "../turn.js";
import { driveWhole } from "../whole.js";
import { askAgain, type Exchange, failureFinish, type Reply } from "./exchange.js";

/** The parts of each choice in a whole response. Each list ends with its finish. */
export type WholeDecoder<Body> = (body: Body) => readonly (readonly Part[])[];

/**
 * Repairs a whole response, asking again if the driver says so. It returns the parts of each choice, from all the
 * requests that it took, or nothing when the first reply should go on as it came.
 */
export async function relayWhole<Body>(
  first: Reply<Body>,
  exchange: Exchange<Body>,
  decode: WholeDecoder<Body>,
): Promise<Part[][] | undefined> {
  const partsOf = (reply: Reply<Body>): ReturnType<WholeDecoder<Body>> =>
    reply.failure ? [[failureFinish(reply.failure)]] : decode(reply.body);
  const choices: Part[][] = [];
  let isUntouched = false;
  const waiting = [...partsOf(first)];
  for (const given of waiting) {
    const turn = exchange.newTurn();
    let ending: ResponseEnding = await answered(driveWhole(turn, given), exchange.validate);
    let parts = [...ending.parts];
    while (ending.ask) {
      const [again = [], ...otherChoices] = partsOf(await askAgain(exchange, ending.ask.reminder));
      // The reply to an adapted request is the first one, so it brings all the choices that were asked for.
      if (first.failure && ending.ask.cause === "adapted") waiting.push(...otherChoices);
      ending = await answered(driveWhole(turn, again), exchange.validate);
      parts = parts.concat(ending.parts);
    }
    choices.push(parts);
    isUntouched ||= turn.leavesResponse;
  }
  return isUntouched ? undefined : choices;
}
