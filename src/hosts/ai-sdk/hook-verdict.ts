import { asSchema } from "ai";
import type { ToolCall, ToolDefinition, ToolEffect } from "../../base/tool.js";
import { findTool } from "../../calls/draft.js";
import { PARALLEL, unwrapParallel } from "../../calls/names/several.js";
import type { RepairSettings } from "../../calls/options.js";
import { type CallRequest, repairCall } from "../../calls/repair-call.js";
import { EFFECTS, effectOf } from "../../calls/safety/effects.js";
import { doubtWithoutContext } from "../../calls/safety/without-context.js";
import { repairValidated } from "../../calls/validator/repair-validated.js";
import { failed, faultIn, unknownTool, type Verdict } from "../../calls/verdict.js";
import { isRecord } from "../../json/value.js";
import { recordIn } from "../../schema/keywords.js";
import { knownTools } from "./history.js";
import { answered, withValidator } from "./validator.js";

/** What the SDK tells the hook about a call that it rejected. */
export interface FailedCall<Call> {
  toolCall: Call;
  tools: Readonly<Record<string, unknown>>;
  inputSchema: (options: { toolName: string }) => unknown;
  messages?: readonly unknown[];
  error: Error;
}

export interface HookContext {
  readonly settings: RepairSettings;
  readonly modelId: string | undefined;
  /** The settings of the middleware that the call came through. */
  readonly middleware: RepairSettings | undefined;
}

export async function hookVerdict(failure: FailedCall<ToolCall>, context: HookContext): Promise<Verdict> {
  const { settings, modelId, middleware } = context;
  const call = soleCall(failure.toolCall, settings);
  // Only the named tool's schema is needed, and converting one is not free.
  const offered = Object.entries(failure.tools).map(([name, tool]) => ({
    name,
    inputSchema: isProviderTool(tool) ? undefined : true,
  }));
  const name = findTool(call.toolName, knownTools(offered, failure.messages ?? []), settings)?.tool.name;
  // A name that we know and that is not offered has been switched off.
  if (name === undefined || !Object.hasOwn(failure.tools, name)) {
    return failed(call, unknownTool(call.toolName, offered), settings.strict);
  }

  const own = recordIn(failure.tools[name]);
  const schema = await failure.inputSchema({ toolName: name });
  const { validate } = asSchema(own.inputSchema as Parameters<typeof asSchema>[0]);
  const inputSchema = validate ? withValidator(schema, validate) : schema;
  // `@ai-sdk/mcp` keeps a server's hints there. They don't reach a middleware.
  const hinted = { name, inputSchema, annotations: recordIn(recordIn(own.metadata).annotations) };
  const request: CallRequest = { tools: [{ ...hinted, effect: gravestEffect(hinted, context) }], modelId };

  const verdict = validate
    ? await answered(repairValidated(call, request, settings))
    : repairCall(call, request, settings);
  if (verdict.calls.length > 1) return failed(call, faultIn(name, "ambiguous"), settings.strict);
  // The SDK has rejected the call, so it is not clean, whatever we make of it.
  if (verdict.outcome === "clean") return { ...verdict, outcome: "declined" };
  const doubt = verdict.outcome === "repaired" && !middleware && doubtWithoutContext(call, request, settings);
  return doubt ? failed(call, doubt, settings.strict) : verdict;
}

/** A hook's own options never make it bolder than the middleware before it. */
function gravestEffect(tool: ToolDefinition, { settings, middleware = settings }: HookContext): ToolEffect | undefined {
  const effects = [effectOf(tool, settings.toolEffects), effectOf(tool, middleware.toolEffects)];
  return EFFECTS.findLast((effect) => effects.includes(effect));
}

/** A parallel wrapper round one call stays one call. It is handed on under a name that needs repair. */
function soleCall(call: ToolCall, { limits, disabled }: RepairSettings): ToolCall {
  const isWrapper = PARALLEL.test(call.toolName) && !disabled.has("parallel-wrapper");
  const [inner, another] = (isWrapper && unwrapParallel(call.input, limits.depth)) || [];
  return inner && !another ? { ...inner, toolName: inner.toolName.replace(/^(?:functions\.)?/, "functions.") } : call;
}

function isProviderTool(tool: unknown): boolean {
  return isRecord(tool) && String(tool.type).startsWith("provider");
}
