import { asSchema } from "ai";
import { isString } from "../../base/option-checks.js";
import type { ToolCall } from "../../base/tool.js";
import { isRecord } from "../../json/value.js";
import { reportableName } from "../../pipeline/events.js";
import { resolveOptions, type Settings, type ToolRepairOptions } from "../../pipeline/options.js";
import { makeRecord, type RepairRecord } from "../../pipeline/record.js";
import { findTool } from "../../repair/draft.js";
import { limitVerdict, repairCall } from "../../repair/repair-call.js";
import { repairValidated } from "../../repair/repair-validated.js";
import { PARALLEL, unwrapParallel } from "../../repair/several.js";
import { failed, faultIn, unchanged, unknownTool, type Verdict } from "../../repair/verdict.js";
import { origins } from "./origins.js";
import { isClientCall, recordIn, withRecord } from "./shapes.js";
import { answered, withValidator } from "./validator.js";

type SentCall = ToolCall & { providerExecuted?: boolean; providerMetadata?: unknown };

interface FailedCall<Call> {
  toolCall: Call;
  tools: Readonly<Record<string, unknown>>;
  inputSchema: (options: { toolName: string }) => unknown;
  error: Error;
}

/** Fits `experimental_repairToolCall` in ai 5, 6 and 7, and leaves the inference of your tools as it is. */
export type RepairToolCall = <Call extends SentCall>(options: FailedCall<Call>) => Promise<Call | null>;

/** The middleware's options, so that one object serves both. Those about text and phantom calls do nothing here. */
export interface RepairToolCallOptions extends ToolRepairOptions {
  /** Without the middleware, the hook isn't told its model. This names it in events and selects its profile. */
  modelId?: string;
}

export function createRepairToolCall(options: RepairToolCallOptions = {}): RepairToolCall {
  const settings = resolveOptions(options, { modelId: ["a string", isString] });
  return (failure) => repairFailed(failure, settings, options.modelId ?? origins.get(failure.toolCall)?.modelId);
}

let defaults: Settings | undefined;

/** The hook, with the options of the middleware that the call came through, or else with the defaults. */
export const repairToolCall: RepairToolCall = (failure) => {
  const origin = origins.get(failure.toolCall);
  defaults ??= resolveOptions({});
  return repairFailed(failure, origin?.settings ?? defaults, origin?.modelId);
};

async function repairFailed<Call extends SentCall>(
  failure: FailedCall<Call>,
  settings: Settings,
  model = "unknown",
): Promise<Call | null> {
  const { toolCall, error } = failure;
  if (!isClientCall(toolCall) || settings.repair.exempt.has(toolCall.toolName)) return null;
  const earlier = recordIn(toolCall.providerMetadata);
  // The middleware may know what we can't, such as that the response was cut off.
  if (
    earlier &&
    (earlier.cutOff || earlier.final || !["declined", "repaired", "recovered"].includes(earlier.outcome))
  ) {
    if (earlier.error) error.message = earlier.error;
    return null;
  }
  try {
    const verdict = await judge(failure, model, settings).catch((thrown) =>
      limitVerdict(toolCall, thrown, settings.repair.strict),
    );
    if (!earlier && !origins.get(toolCall)?.settings.observe) settings.reporter.verdict(toolCall, verdict, model);
    const [fixed] = verdict.calls;
    if (settings.observe) return null;
    if (verdict.outcome === "repaired" && fixed) {
      const record = recordAfter(earlier, fixed.rules, settings.notes ? fixed.note : undefined);
      return withRecord({ ...toolCall, toolName: fixed.toolName, input: fixed.input }, record);
    }
    // The SDK shows the model this message, and its own holds the whole input.
    error.message = earlier?.error ?? verdict.error ?? error.message;
  } catch (thrown) {
    settings.reporter.fault(thrown, model, reportableName(toolCall.toolName));
  }
  return null;
}

async function judge(failure: FailedCall<ToolCall>, modelId: string, { repair }: Settings): Promise<Verdict> {
  const { tools, inputSchema } = failure;
  const call = soleCall(failure.toolCall, repair.limits.depth, repair.disabled);
  // Only the named tool's schema is needed, and converting one is not free.
  const names = Object.keys(tools).map((name) => ({
    name,
    inputSchema: isProviderTool(tools[name]) ? undefined : true,
  }));
  const found = findTool(call.toolName, names, repair);
  if (!found) return failed(call, unknownTool(call.toolName, names), repair.strict);

  const { name } = found.tool;
  const schema = await inputSchema({ toolName: name });
  const { validate } = asSchema((tools[name] as { inputSchema?: Parameters<typeof asSchema>[0] }).inputSchema);
  const request = { tools: [{ name, inputSchema: validate ? withValidator(schema, validate) : schema }], modelId };
  const verdict = validate ? await answered(repairValidated(call, request, repair)) : repairCall(call, request, repair);
  if (verdict.calls.length > 1) return failed(call, faultIn(name, "ambiguous"), repair.strict);
  return verdict.outcome === "clean" ? { ...unchanged(call, "clean"), outcome: "declined" } : verdict;
}

/** A parallel wrapper round one call stays one call. It is handed on under a name that needs repair. */
function soleCall(call: ToolCall, maxDepth: number, disabled: ReadonlySet<string>): ToolCall {
  const isWrapper = PARALLEL.test(call.toolName) && !disabled.has("parallel-wrapper");
  const [inner, another] = (isWrapper && unwrapParallel(call.input, maxDepth)) || [];
  return inner && !another ? { ...inner, toolName: inner.toolName.replace(/^(?:functions\.)?/, "functions.") } : call;
}

function isProviderTool(tool: unknown): boolean {
  return isRecord(tool) && String(tool.type).startsWith("provider");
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
