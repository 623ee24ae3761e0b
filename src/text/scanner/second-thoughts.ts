// English words round a call that show that the model hasn't settled on it.

import { re } from "../../markup/patterns.js";

/** How much of the prose on each side of a call is read. */
const NEAR = 300;

const ON_CONDITION = /\b(?:if|once|after) you (?:confirm|approve|agree)\b[^.!?\n]{0,60}/;
const REFUSES =
  /\bI (?:will not|won['’]t|should not|shouldn['’]t) (?:run|call|execute) (?:this|that|it|the following):?/;
const RECALLS = /\b(?:(?:earlier|previously),? I|I (?:already|previously)) (?:called|ran|sent|used)(?: this)?:?/;
const SHOWS = /\b(?:for example|here(?: is|['’]s) an example|would look like(?: this)?)[,:]?/;
const LEADS_IN = new RegExp(re`(?:${ON_CONDITION}|${REFUSES}|${RECALLS}|${SHOWS})$`, "i");

const HALTS = /^\W*(?:wait|oops|sorry|actually|no)[,.!:—–-]/;
const FAULT = /\b(?:wrong|mistake|incorrect|typo|instead|I meant|should(?: not|n['’]t| ask| confirm| have been| be))\b/;
const WITHDRAWS = /^\W*(?:(?:scratch|ignore|disregard|cancel) that|I meant|correction:)/;
const TAKES_BACK = new RegExp(re`${HALTS}[^\n]{0,120}${FAULT}|${WITHDRAWS}`, "i");

const MAY_I =
  /\b(?:(?:shall|should|may|can) I|(?:want|like) me to) (?:proceed|go ahead|(?:run|execute) (?:this|that|it|these))\b/;
const AWAITS = /\b(?:need|await|wait for) your (?:confirmation|approval|permission)\b/;
const ASKS_LEAVE = new RegExp(re`${MAY_I}|${AWAITS}`, "i");

/** Whether the prose before a call only shows it, or the prose after it takes it back. */
export function isUnsettled(before: string, after: string): boolean {
  return LEADS_IN.test(before.trimEnd().slice(-NEAR)) || TAKES_BACK.test(after.trimStart().slice(0, NEAR));
}

/** Whether the prose after the last call asks the user's leave to go on. */
export function asksLeave(after: string): boolean {
  return ASKS_LEAVE.test(after.trimStart().slice(0, NEAR));
}
