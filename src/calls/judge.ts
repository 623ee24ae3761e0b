import type { ToolDefinition } from "../base/tool.js";
import { findProblems } from "../schema/problems.js";
import { privateShape, type Shape } from "../schema/shape.js";
import { type CallJob, checkerFor, declined, type Examination, fixDrafts, type WalkedArguments } from "./fix-call.js";
import { examine, pastLimit } from "./repair-call.js";
import { schemaFrom } from "./validator/issue-schema.js";
import { type Validation, validateLeastRepaired, waiveAccepted } from "./validator/needed-repairs.js";
import { type Asking, type AskValidator, askerFor, validatorOf } from "./validator/question.js";
import { problemsFrom } from "./validator/validator-problems.js";
import { invalid, type Verdict } from "./verdict.js";

/** One object of arguments, and what its tool's validator said of it. */
type ValidatedArguments = WalkedArguments & Validation;

// One fix may uncover the next fault that only the validator sees.
const MAX_ROUNDS = 8;
const FAULTS_IN_VALUES = ["missing", "wrong", "unknown-key"];

/**
 * Decides what becomes of a call, whether it is native, printed, rejected, from the hook or a JSON answer. The JSON
 * Schema is asked first, and then the tool's own validator, if the schema carries one. That is never asked about a
 * clean call, so ordinary traffic runs no refinement twice.
 */
export function* judge(job: CallJob, first: Examination = examine(job)): Asking<Verdict> {
  if (first.verdict.outcome === "clean" && !job.request.failedValidation) return first.verdict;
  try {
    return yield* new ValidatorReview(job).verdict(first);
  } catch (error) {
    return pastLimit(job, error);
  }
}

/**
 * Where the validator and the JSON Schema agree, the first verdict stands. Where they don't, a private copy of the
 * schema is corrected and the values are walked again, so that every rule and every check on them applies as usual.
 */
class ValidatorReview {
  readonly #shapes = new Map<ToolDefinition, Shape>();
  readonly #askers = new Map<ToolDefinition, AskValidator>();
  /** What the validator asks for and the JSON Schema doesn't show, as in zod 3's recursive types. */
  readonly #demands = new Map<string, unknown>();
  readonly #job: CallJob;

  constructor(job: CallJob) {
    this.#job = job;
  }

  *verdict(examined: Examination): Asking<Verdict> {
    const validated: ValidatedArguments[] = [];
    let isWaived = false;
    for (const one of this.#withValidators(examined)) {
      const validation = yield* validateLeastRepaired(one, this.#askerFor(one.tool));
      if (validation.isGuard) return { ...this.#decline({ ...one, ...validation }), final: true };
      validated.push({ ...one, ...validation });
      if (one.isValid && validation.value === one.ran) continue;
      isWaived = waiveAccepted(validation, this.#shapeFor(one.tool), checkerFor(this.#job, one.tool)) || isWaived;
    }
    const corrected = isWaived ? fixDrafts(this.#job, examined.drafts, this.#shapes) : examined;
    const { verdict } = corrected;
    if (verdict.outcome !== "clean" && verdict.outcome !== "repaired") return this.#reworded(verdict, validated);

    const rejected = yield* this.#firstRejected(corrected);
    if (!rejected) return verdict;
    if (validated.length > 1 || !this.#learnFrom(rejected)) return this.#decline(rejected);
    return yield* this.verdict(fixDrafts(this.#job, examined.drafts, this.#shapes));
  }

  #withValidators({ walked }: Examination): WalkedArguments[] {
    return walked.filter(({ tool }) => validatorOf(tool.inputSchema) && !this.#job.settings.exempt.has(tool.name));
  }

  *#firstRejected(examined: Examination): Asking<ValidatedArguments | undefined> {
    for (const one of this.#withValidators(examined)) {
      const issues = yield* this.#askerFor(one.tool)(one.ran);
      if (issues?.length) return { ...one, value: one.ran, issues };
    }
    return undefined;
  }

  /** Adds what the validator's issues ask for to the tool's copy, unless they say nothing new. */
  #learnFrom({ tool, issues = [], value }: ValidatedArguments): boolean {
    const demand = schemaFrom(issues, value);
    const key = JSON.stringify(demand);
    if (this.#demands.size === MAX_ROUNDS || this.#demands.has(key)) return false;
    this.#demands.set(key, demand);
    this.#shapes.set(tool, privateShape(tool.inputSchema, [...this.#demands.values()]));
    return true;
  }

  /** A decline for faults in the values gets the validator's words. Any other says more as it is. */
  #reworded(verdict: Verdict, validated: readonly ValidatedArguments[]): Verdict {
    const isAboutValues = !verdict.effect && verdict.issues.some(({ code }) => FAULTS_IN_VALUES.includes(code));
    const rejected = isAboutValues && validated.find(({ issues }) => issues?.length);
    return rejected ? this.#decline(rejected) : verdict;
  }

  #decline({ tool, sent, value, issues = [] }: ValidatedArguments): Verdict {
    const [shape, checker] = [this.#shapeFor(tool), checkerFor(this.#job, tool)];
    const blocking = problemsFrom(issues, value, shape, checker);
    return declined(this.#job, invalid(tool, blocking, findProblems(sent, shape, checker)));
  }

  #shapeFor(tool: ToolDefinition): Shape {
    const shape = this.#shapes.get(tool) ?? privateShape(tool.inputSchema, []);
    this.#shapes.set(tool, shape);
    return shape;
  }

  #askerFor(tool: ToolDefinition): AskValidator {
    const ask = this.#askers.get(tool) ?? askerFor(tool.inputSchema);
    this.#askers.set(tool, ask);
    return ask;
  }
}
