import { asSchema } from "ai";
import type { ToolCall, ToolDefinition, ToolEffect } from "../../base/tool.js";
import { callsInside, findTool } from "../../calls/draft.js";
import { judge } from "../../calls/judge.js";
import type { RepairSettings } from "../../calls/options.js";
import { examine } from "../../calls/repair-call.js";
import { EFFECTS, effectOf } from "../../calls/safety/effects.js";
import { doubtWithoutContext } from "../../calls/safety/without-context.js";
import { answered } from "../../calls/validator/question.js";
import { failed, faultIn, type Verdict } from "../../calls/verdict.js";
import type { NamedResult } from "../../request/history/results.js";
import { withSwitchedOff } from "../../request/switched-off.js";
import { listIn, recordIn, textIn } from "../../schema/keywords.js";
import { askValidator, withValidator } from "./validator.js";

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
  const call = failure.toolCall;
  const offered = Object.entries(failure.tools).map(([name, tool]) => describe(name, recordIn(tool), context));
  // Only the schema of the tool that was called is needed, and converting one is not free.
  const [{ toolName } = call] = callsInside(call, settings) ?? [];
  const called = findTool(toolName, offered, settings)?.tool;
  const tool = called && { ...called, inputSchema: await schemaOf(called.name, failure) };
  const tools = offered.map((other) => (tool && other === called ? tool : other));
  const knownTools = (): readonly ToolDefinition[] => withSwitchedOff(tools, resultsIn(failure.messages));
  const job = { call, settings, request: { tools, modelId, knownTools, failedValidation: true } };

  const examined = examine(job);
  const verdict = await answered(judge(job, examined), askValidator);
  // The SDK has rejected the call, so it is not clean, whatever we make of it.
  if (verdict.outcome === "clean") return { ...verdict, outcome: "declined" };
  if (verdict.outcome !== "repaired" || !tool) return verdict;
  // The hook can hand back only one call.
  if (verdict.calls.length > 1) return failed(call, faultIn(tool, "ambiguous"), settings.strict);
  const doubt = !middleware && doubtWithoutContext(job, tool, examined.verdict);
  return doubt ? failed(call, doubt, settings.strict) : verdict;
}

/** A tool with a schema that takes anything, which is enough to resolve a name. */
function describe(name: string, { type, metadata }: Record<string, unknown>, context: HookContext): ToolDefinition {
  const inputSchema = String(type).startsWith("provider") ? undefined : true;
  // `@ai-sdk/mcp` keeps a server's hints there. They don't reach a middleware.
  const tool = { name, inputSchema, annotations: recordIn(recordIn(metadata).annotations) };
  return { ...tool, effect: gravestEffect(tool, context) };
}

/** The SDK's results name their tools, so the hook can do without the reader of a whole history. */
function resultsIn(messages: unknown): NamedResult[] {
  const toolMessages = listIn(messages)
    .map(recordIn)
    .filter(({ role }) => role === "tool");
  const parts = toolMessages.flatMap(({ content }) => listIn(content).map(recordIn));
  return parts.map(({ toolName, output }) => {
    const { type, value } = recordIn(output);
    const isError = textIn(type).startsWith("error");
    const text = isError && typeof value !== "string" ? JSON.stringify(value) : value;
    return { call: { toolName: textIn(toolName) }, result: { isError, text: textIn(text) } };
  });
}

async function schemaOf(toolName: string, failure: FailedCall<ToolCall>): Promise<unknown> {
  const schema = await failure.inputSchema({ toolName });
  const { validate } = asSchema(recordIn(failure.tools[toolName]).inputSchema as Parameters<typeof asSchema>[0]);
  return validate ? withValidator(schema, validate) : schema;
}

/** A hook's own options never make it bolder than the middleware before it. */
function gravestEffect(tool: ToolDefinition, { settings, middleware = settings }: HookContext): ToolEffect | undefined {
  const effects = [effectOf(tool, settings.toolEffects), effectOf(tool, middleware.toolEffects)];
  return EFFECTS.findLast((effect) => effects.includes(effect));
}
