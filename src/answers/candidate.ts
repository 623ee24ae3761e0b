// Which text of a response is judged as its answer, and the event that says what became of it.
import { LimitError } from "../base/limits.js";
import type { Asking } from "../calls/validator/question.js";
import type { Rejection } from "../driver/rejections.js";
import type { TurnReporter } from "../driver/turn-reporter.js";
import { parseStrict } from "../json/value.js";
import { ANSWER, type AnswerStandard, type JudgedAnswer, noAnswer } from "./judge.js";
import { answerInReasoning, answerInText } from "./unwrap.js";

/** A text that was judged as the answer. */
export interface AnswerCandidate extends JudgedAnswer {
  readonly sent: string;
  /** Where it came from, if not from the response's text, or why its repair can't be used. */
  readonly reason?: "in-reasoning" | "rejected" | "already-sent";
}

export interface AnswerSources {
  readonly text: string;
  /** Absent when the reasoning can't be the answer, as beside a call. */
  readonly reasoning: string | undefined;
  /** The server's error, which may quote the answer that it refused. */
  readonly rejection: Rejection | undefined;
  readonly isCut: boolean;
}

/** There is none in a response with no text, or in whole JSON that hit the token limit, which goes on as it came. */
export function* findCandidate(sources: AnswerSources, standard: AnswerStandard): Asking<AnswerCandidate | undefined> {
  const { text, reasoning, rejection, isCut } = sources;
  const sent = rejection ? (rejection.text ?? "") : text;
  const notAsSent = { ...standard, isAsSent: false };
  try {
    if (rejection) return { ...(yield* judgeRejected(sent, rejection, notAsSent)), sent, reason: "rejected" };
    if (sent.trim() === "") return reasoning ? yield* candidateInReasoning(reasoning, notAsSent) : undefined;
    if (!isCut) return { ...(yield* answerInText(sent, standard)), sent };
    return parseStrict(sent) === undefined ? { ...noAnswer("cut-off"), sent } : undefined;
  } catch (error) {
    if (error instanceof LimitError) return { sent, limit: error.limit };
    throw error;
  }
}

function* judgeRejected(text: string, { brokeSchema }: Rejection, standard: AnswerStandard): Asking<JudgedAnswer> {
  const judged = yield* answerInText(text, { ...standard, mayBeCut: true });
  // If we find no fault in what the server checked, it saw one that we can't.
  return brokeSchema && !judged.repairs?.length ? { ...judged, answer: undefined } : judged;
}

function* candidateInReasoning(sent: string, standard: AnswerStandard): Asking<AnswerCandidate | undefined> {
  const judged = sent.length <= standard.settings.limits.inputLength && (yield* answerInReasoning(sent, standard));
  return judged ? { ...judged, sent, reason: "in-reasoning" } : undefined;
}

export function reportCandidate(reporter: TurnReporter, candidate: AnswerCandidate): void {
  const { sent, answer = "", repairs = [], issues, limit, reason, faults } = candidate;
  const outcome = outcomeOf(candidate);
  const ran = outcome === "repaired" ? [{ toolName: ANSWER, input: answer }] : [];
  reporter.report(
    { outcome, answer: true, repairs, issues, reason: limit ?? reason },
    { sent: { toolName: ANSWER, input: sent }, ran, error: faults },
  );
}

function outcomeOf(candidate: AnswerCandidate): "clean" | "repaired" | "declined" | "limit" {
  const { answer, repairs, issues, limit, reason } = candidate;
  if (answer === undefined) return limit ? "limit" : "declined";
  if (repairs?.length || reason) return "repaired";
  return issues?.length ? "declined" : "clean";
}
