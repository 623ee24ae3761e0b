import { paint, printable } from "../terminal.js";
import type { ExplainedAnswer, ExplainedCall, Explanation } from "./explanation.js";

const LABEL_WIDTH = 11;

export function explanationText({ calls, answer, askAgain, text, reasons }: Explanation, input: string): string {
  if (answer) return answerText(answer, reasons);
  const heading = calls.length === 0 ? paint("red", "Nothing would run") : paint("yellow", "Also");
  const why = reasons.length > 0 && [heading, ...reasons.map(({ message }) => `  ${printable(message)}`)].join("\n");
  const rest =
    text !== input && text?.trim() && `${paint("bold", "The user would read")}\n  ${indented(text.trim(), 2)}`;
  const again =
    askAgain &&
    section(`${paint("yellow", "The model would be asked again")} (${askAgain.reason})`, {
      reminder: askAgain.reminder,
    });
  return [...calls.map(callText), why, again, rest].filter(Boolean).join("\n\n");
}

function callText({ outcome, valid, tool, input, rules, grammar, note, error }: ExplainedCall): string {
  const how = valid && outcome === "declined" ? "as sent" : outcome;
  const heading = `${verdictOf(valid, outcome)} ${printable(tool)} (${how})`;
  const ownNote = note === error && !valid ? undefined : note;
  return section(heading, {
    arguments: input,
    grammar,
    rules: rules.join(", "),
    note: ownNote,
    error: valid ? undefined : error,
  });
}

function answerText(
  { outcome, valid, text, rules, reminder }: ExplainedAnswer,
  reasons: Explanation["reasons"],
): string {
  const failure = reminder ? paint("yellow", "Would be asked for again") : paint("red", "Would fail");
  const heading = `${valid ? paint("green", "Would be the answer") : failure} (${outcome})`;
  const why = reasons.map(({ message }) => message).join("\n");
  return section(heading, { answer: valid ? text : undefined, rules: rules.join(", "), why, reminder });
}

function section(heading: string, fields: Record<string, string | undefined>): string {
  const lines = Object.entries(fields).map(([label, value]) => {
    return value && `  ${paint("dim", label.padEnd(LABEL_WIDTH))}${indented(value, LABEL_WIDTH + 2)}`;
  });
  return [heading, ...lines].filter(Boolean).join("\n");
}

function verdictOf(valid: boolean, outcome: ExplainedCall["outcome"]): string {
  if (valid) return paint("green", "Would run");
  return outcome === "refused" ? paint("red", "Would not run") : paint("yellow", "Would be passed on unrepaired:");
}

function indented(text: string, width: number): string {
  const lines = text.split(/\r?\n/).map((line) => line.split("\t").map(printable).join("\t"));
  return lines.join(`\n${" ".repeat(width)}`);
}
