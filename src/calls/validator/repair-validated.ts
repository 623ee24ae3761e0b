import type { ToolCall, ToolDefinition } from "../../base/tool.js";
import { type Json, parseStrict } from "../../json/value.js";
import { Checker } from "../../schema/checker.js";
import { keysOf } from "../../schema/place.js";
import { findProblems } from "../../schema/problems.js";
import { privateSchema, shapeOf } from "../../schema/shape.js";
import { draftCall, findTool } from "../draft.js";
import { PARALLEL, unwrapParallel } from "../names/several.js";
import type { RepairSettings } from "../options.js";
import { type CallRequest, limitVerdict, repairCall } from "../repair-call.js";
import { RULES } from "../rules/index.js";
import { OMIT, type Repair } from "../values/rule.js";
import { Walk } from "../values/walk.js";
import { failed, invalid, type Verdict } from "../verdict.js";
import { type Doubt, type Heard, hear, waiveAccepted } from "./hearing.js";
import { schemaFrom } from "./issue-schema.js";
import { type Ask, type Asking, askerFor, validatorOf } from "./question.js";
import { problemsFrom } from "./validator-problems.js";

/** One set of arguments in a call, for a tool that has a validator. Most calls have one. */
interface Arguments {
  readonly tool: ToolDefinition;
  readonly sent: Json;
  readonly sources: Map<Json, string>;
  readonly ask: Ask;
}

type Hearing = Arguments & Heard;

// One fix may uncover the next fault that only the validator sees.
const MAX_ROUNDS = 8;
const FAULTS_IN_VALUES = ["missing", "wrong", "unknown-key"];

/**
 * `repairCall`, with the tool's validator as the judge of values. It corrects a private copy of the JSON Schema
 * by the validator's answers, and repairs against that, so every rule and every check on them applies as usual.
 */
export function* repairValidated(call: ToolCall, request: CallRequest, settings: RepairSettings): Asking<Verdict> {
  try {
    return yield* new Review(call, request, settings).verdict();
  } catch (error) {
    return limitVerdict(call, error, settings.strict);
  }
}

class Review {
  /** The corrected copy of each tool. */
  private readonly copies = new Map<ToolDefinition, ToolDefinition>();
  /** What the validator asks for and the JSON Schema doesn't show, as in zod 3's recursive types. */
  private readonly demands: unknown[] = [];

  constructor(
    private readonly call: ToolCall,
    private readonly request: CallRequest,
    private readonly settings: RepairSettings,
  ) {}

  *verdict(): Asking<Verdict> {
    const { call, request, settings } = this;
    const all = this.readArguments();
    for (;;) {
      this.copies.clear();
      const hearings: Hearing[] = [];
      for (const one of all) hearings.push(yield* this.hear(one));
      const guarded = hearings.find(({ isGuard }) => isGuard);
      if (guarded) return { ...this.decline(guarded), final: true };

      const tools = request.tools.map((tool) => this.copies.get(tool) ?? tool);
      const verdict = repairCall(call, { ...request, tools }, settings);
      if (verdict.outcome !== "clean" && verdict.outcome !== "repaired") return this.reworded(verdict, hearings);

      const rejected = yield* firstRejected(verdict, all);
      if (!rejected) return verdict;
      if (all.length > 1 || !this.learnFrom(rejected)) return this.decline(rejected);
    }
  }

  private readArguments(): Arguments[] {
    const { call, request, settings } = this;
    const isWrapper = PARALLEL.test(call.toolName) && call.input.length <= settings.limits.inputLength;
    const calls = (isWrapper && unwrapParallel(call.input, settings.limits.depth)) || [call];
    return calls.slice(0, settings.limits.calls).flatMap((one) => {
      const name = findTool(one.toolName, request.tools, settings);
      if (!name || !validatorOf(name.tool.inputSchema) || settings.exempt.has(name.tool.name)) return [];
      const { tool } = name;
      const draft = draftCall(one, name, shapeOf(tool.inputSchema), settings, request.cutOff === true);
      if ("error" in draft) return [];
      const ask = askerFor(tool.inputSchema);
      return draft.values.map((sent) => ({ tool, sent, sources: draft.sources, ask }));
    });
  }

  /** Corrects the tool's copy, so that it accepts those of the values that the validator does. */
  private *hear(one: Arguments): Asking<Hearing> {
    const { tool, sent, sources, ask } = one;
    const copy = this.copies.get(tool) ?? { ...tool, inputSchema: privateSchema(tool.inputSchema, this.demands) };
    this.copies.set(tool, copy);
    const shape = shapeOf(copy.inputSchema);
    const walk = new Walk(this.settings, this.checker(), tool.name, this.request.modelId ?? "", sources);
    const mended = walk.mend(sent, shape) as Json;
    const heard = yield* hear(mended, walk.repairs.flatMap(doubtAbout), ask);
    waiveAccepted(heard, shape, this.checker());
    return { ...one, ...heard };
  }

  /** Whether the validator's issues tell the rules something new. */
  private learnFrom({ issues = [], value }: Hearing): boolean {
    const known = this.demands.map((demand) => JSON.stringify(demand));
    const demand = schemaFrom(issues, value);
    if (known.length === MAX_ROUNDS || known.includes(JSON.stringify(demand))) return false;
    this.demands.push(demand);
    return true;
  }

  /** A decline for faults in the values gets the validator's words. Any other says more as it is. */
  private reworded(verdict: Verdict, hearings: readonly Hearing[]): Verdict {
    const isAboutValues = !verdict.effect && verdict.issues.some(({ code }) => FAULTS_IN_VALUES.includes(code));
    const rejected = isAboutValues && hearings.find(({ issues }) => issues?.length);
    return rejected ? this.decline(rejected) : verdict;
  }

  private decline({ tool, sent, value, issues = [] }: Hearing): Verdict {
    const shape = shapeOf(this.copies.get(tool)?.inputSchema);
    const checker = this.checker();
    const blocking = problemsFrom(issues, value, shape, checker);
    return failed(this.call, invalid(tool.name, blocking, findProblems(sent, shape, checker)), this.settings.strict);
  }

  private checker(): Checker {
    return new Checker(this.call.input.length + this.call.toolName.length, this.settings.strict);
  }
}

/** Only a rule that waits for a mismatch reshapes a value. The others repair keys, or take debris off valid input. */
function doubtAbout({ rule, place, change }: Repair): Doubt[] {
  const reshapes = RULES.some(({ id, on }) => id === rule && on === "mismatch");
  if (!reshapes || typeof change === "string") return [];
  return [{ path: keysOf(place), sent: change.sent, wasDropped: change.ran === OMIT }];
}

function* firstRejected({ calls }: Verdict, all: readonly Arguments[]): Asking<Hearing | undefined> {
  for (const [at, { toolName, input }] of calls.entries()) {
    const one = [all[at], ...all].find((candidate) => candidate?.tool.name === toolName);
    const value = parseStrict(input);
    const issues = one && value !== undefined ? yield* one.ask(value) : undefined;
    if (one && issues?.length) return { ...one, value: value ?? null, issues };
  }
  return undefined;
}
