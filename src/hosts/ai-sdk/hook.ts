import { isString } from "../../base/option-checks.js";
import type { ToolCall } from "../../base/tool.js";
import type { RepairSettings } from "../../calls/options.js";
import type { Rule } from "../../calls/values/rule.js";
import { limitVerdict, type Verdict } from "../../calls/verdict.js";
import { reportableName } from "../../events/event.js";
import { makeRecord, type RepairRecord } from "../../events/record.js";
import { resolveOptions, type Settings, type ToolRepairOptions } from "../../options.js";
import { type FailedCall, hookVerdict } from "./hook-verdict.js";
import { origins } from "./origins.js";
import { isClientCall, recordIn, withRecord } from "./shapes.js";

type SdkCall = ToolCall & { providerExecuted?: boolean; providerMetadata?: unknown };

/** Fits `experimental_repairToolCall` in ai 5, 6 and 7, and leaves the inference of your tools as it is. */
export type RepairToolCall = <Call extends SdkCall>(options: FailedCall<Call>) => Promise<Call | null>;

/** The middleware's options, so that one object serves both. Those about text and phantom calls do nothing here. */
export interface RepairToolCallOptions extends ToolRepairOptions {
  /** Without the middleware, the hook isn't told its model. This names it in events and selects its profile. */
  modelId?: string;
}

export function createRepairToolCall(options: RepairToolCallOptions = {}): RepairToolCall {
  const settings = resolveOptions(options, { modelId: ["a string", isString] });
  return (failure) => repairFailed(failure, settings, options.modelId);
}

let defaults: Settings | undefined;

/** The hook, with the options of the middleware that the call came through, or else with the defaults. */
export const repairToolCall: RepairToolCall = (failure) => {
  defaults ??= resolveOptions({});
  return repairFailed(failure, origins.get(failure.toolCall)?.settings ?? defaults);
};

async function repairFailed<Call extends SdkCall>(
  failure: FailedCall<Call>,
  settings: Settings,
  modelId?: string,
): Promise<Call | null> {
  const { toolCall, error } = failure;
  if (!isClientCall(toolCall) || settings.repair.exempt.has(toolCall.toolName)) return null;
  const earlier = recordIn(toolCall.providerMetadata);
  if (earlier && isSettled(earlier)) {
    error.message = earlier.error ?? error.message;
    return null;
  }

  const verdict = await judgeAndReport(failure, settings, earlier, modelId);
  if (!verdict || settings.observe) return null;
  const [fixed] = verdict.calls;
  if (verdict.outcome === "repaired" && fixed) {
    const record = recordAfter(earlier, fixed.rules, settings.notes ? fixed.note : undefined);
    return withRecord({ ...toolCall, toolName: fixed.toolName, input: fixed.input }, record);
  }
  // The SDK shows the model this message, and its own holds the whole input.
  error.message = verdict.error ?? earlier?.error ?? error.message;
  return null;
}

/** Nothing comes back when judging the call threw. */
async function judgeAndReport(
  failure: FailedCall<SdkCall>,
  settings: Settings,
  earlier: RepairRecord | undefined,
  givenModelId: string | undefined,
): Promise<Verdict | undefined> {
  const { toolCall } = failure;
  const origin = origins.get(toolCall);
  const modelId = givenModelId ?? origin?.modelId;
  const model = modelId ?? "unknown";
  // A middleware that only observes has checked nothing for us.
  const middleware = origin?.settings.observe && !settings.observe ? undefined : origin?.settings;
  const context = { settings: afterRules(settings.repair, earlier), modelId, middleware: middleware?.repair };
  try {
    const verdict = await hookVerdict(failure, context).catch((thrown) =>
      limitVerdict(toolCall, thrown, settings.repair.strict),
    );
    const listeners = audience(verdict, settings, middleware, earlier);
    for (const { reporter } of listeners) reporter.verdict(toolCall, verdict, model);
    return verdict;
  } catch (thrown) {
    settings.reporter.fault(thrown, model, reportableName(toolCall.toolName));
    return undefined;
  }
}

/** The middleware stopped the call on purpose, or knows what we can't, such as that the response was cut off. */
function isSettled({ outcome, cutOff, final }: RepairRecord): boolean {
  return cutOff || final || !["declined", "repaired", "recovered"].includes(outcome);
}

/** Who hears of a verdict. What the middleware has reported is reported again only if the hook changes it. */
function audience(verdict: Verdict, own: Settings, middleware?: Settings, earlier?: RepairRecord): Settings[] {
  const changesOutcome = verdict.outcome === "repaired" && !own.observe;
  if (!changesOutcome) return earlier || middleware?.observe ? [] : [own];
  const listensApart = middleware && middleware.options.onRepair !== own.options.onRepair;
  return listensApart ? [own, middleware] : [own];
}

/** A user's rule acts once on a value, and the middleware has already given it its turn. */
function afterRules(settings: RepairSettings, earlier: RepairRecord | undefined): RepairSettings {
  if (!earlier?.rules.length) return settings;
  const isLeft = ({ on, id }: Rule): boolean => on !== "any" || !earlier.rules.includes(id);
  const left = <Lists extends Record<string, readonly Rule[]>>(lists: Lists): Lists =>
    Object.fromEntries(Object.entries(lists).map(([kind, rules]) => [kind, rules.filter(isLeft)])) as unknown as Lists;
  return { ...settings, rules: { match: left(settings.rules.match), mismatch: left(settings.rules.mismatch) } };
}

/** Adds to what the middleware did, when the validator found faults that the JSON Schema doesn't show. */
function recordAfter(
  earlier: RepairRecord | undefined,
  rules: readonly string[],
  note: string | undefined,
): RepairRecord {
  const kept = earlier?.outcome === "declined" ? undefined : earlier;
  return makeRecord({
    outcome: kept?.outcome ?? "repaired",
    grammar: kept?.grammar,
    rules: [...new Set([...(kept?.rules ?? []), ...rules])],
    note: [kept?.note, note].filter(Boolean).join("\n"),
  });
}
