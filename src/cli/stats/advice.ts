// What to do next, from the counts alone.
import { count } from "./figures.js";
import type { Summary } from "./summary.js";

interface Advice {
  /** The number of events behind it. */
  readonly weight: number;
  readonly text: string;
}

export const ADVICE_TITLE = "What to do next";
const MAX_LINES = 3;
/** Fewer events than this are no pattern. */
const LEAST_WEIGHT = 3;
const ADVISERS = [printedCalls, stoppedByEffect, unknownKeys, unknownNames, loops, neverAsked, askedInVain];

/** The weightiest few lines, and at most one of each kind. */
export function adviceFor(summaries: readonly Summary[]): string[] {
  const byWeight = (a: Advice, b: Advice): number => b.weight - a.weight;
  return ADVISERS.flatMap((adviser) => summaries.flatMap(adviser).sort(byWeight).slice(0, 1))
    .filter(({ weight }) => weight >= LEAST_WEIGHT)
    .sort(byWeight)
    .slice(0, MAX_LINES)
    .map(({ text }) => text);
}

function printedCalls({ models, printed, adapted }: Summary): Advice[] {
  const cure = `Fix the server's tool-call parser, or set promptedTools: "always"`;
  const prompted = adapted.filter(({ reason, count: all, failed }) => reason === "prompted" && failed < all);
  const advice = prompted.map(({ model, count: weight }) => {
    return { weight, text: `${model} needed its tools in the prompt for ${count(weight)} requests. ${cure}` };
  });
  for (const { model, count: weight, stripped, recovered } of printed) {
    if (prompted.some((row) => row.model === model)) continue;
    const native = (models.find(({ name }) => name === model)?.calls ?? 0) - stripped - recovered;
    const what = `calls of ${model} were printed as text`;
    if (native === 0) advice.push({ weight, text: `All ${count(weight)} logged ${what}. ${cure}` });
    else if (recovered === 0)
      advice.push({ weight, text: `${count(weight)} ${what}. If text may run your tools, set leakedCalls: "recover"` });
  }
  return advice;
}

function stoppedByEffect({ effects }: Summary): Advice[] {
  return effects.map(({ tool, effect, count: weight }) => {
    const why = `${count(weight)} calls to ${tool} were not repaired, because it is taken to ${effect}.`;
    const [condition, milder] = effect === "destroy" ? ["destroys nothing", "write"] : ["only reads", "read"];
    return { weight, text: `${why} If it ${condition}, set toolEffects: { ${key(tool)}: "${milder}" }` };
  });
}

function unknownKeys({ unknownKeys: rows }: Summary): Advice[] {
  return rows.map(({ tool, key: sent, missing, count: weight }) => {
    const what = `${count(weight)} calls to ${tool} had the unknown key ${JSON.stringify(sent)}.`;
    const option = `toolAliases: { ${key(tool)}: { ${key(missing || "FIELD")}: [${JSON.stringify(sent)}] } }`;
    return { weight, text: `${what} If it means ${missing ? JSON.stringify(missing) : "a field"}, set ${option}` };
  });
}

function unknownNames({ unknownTools }: Summary): Advice[] {
  return unknownTools.map(({ tool, count: weight }) => {
    const what = `${count(weight)} calls were to ${tool}, which is no tool.`;
    return { weight, text: `${what} If it means one, set nameAliases: { TOOL: [${JSON.stringify(tool)}] }` };
  });
}

function loops({ loops: rows }: Summary): Advice[] {
  const weight = rows.reduce((sum, row) => sum + row.count, 0);
  const what = `A model went round in a loop ${count(weight)} times.`;
  return [{ weight, text: `${what} To stop one that ignores the note, set stopWhen: [stepCountIs(20), isLooping()]` }];
}

function neverAsked({ ignored, asked }: Summary): Advice[] {
  if (asked.some(({ reason }) => reason === "lost-call")) return [];
  // A reply that hit the token limit is never asked for again.
  const weight = ignored.reduce((sum, row) => sum + (row.reason === "cut-off" ? 0 : row.count), 0);
  const what = `${count(weight)} calls were lost in text or reasoning, and none was asked for again.`;
  return [{ weight, text: `${what} To ask for them, set askAgain: "on-lost-call"` }];
}

function askedInVain({ asked }: Summary): Advice[] {
  const inVain = asked.filter(({ reason, count: all, failed }) => reason === "lost-call" && failed === all);
  return inVain.map(({ model, count: weight }) => {
    const what = `All ${count(weight)} second requests to ${model} for a lost call brought nothing.`;
    return { weight, text: `${what} To save them, set askAgain: "on-error"` };
  });
}

/** A name as the key of an object in JavaScript. */
function key(name: string): string {
  return /^[a-z_$][\w$]*$/i.test(name) ? name : JSON.stringify(name);
}
