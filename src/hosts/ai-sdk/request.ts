import type { TurnRequest } from "../../request/request.js";
import { plannedTools, type RequestPlan, type RequestView, sentName } from "../../request/view.js";
import { optionsOf } from "./history.js";
import { sdkHistory, withOption } from "./history-edits.js";
import type { Model, Params } from "./shapes.js";

/** Provider options that point to a conversation on the server, such as `previousResponseId`. */
const STORED_HISTORY = /^(?:conversation|previous\w+Id)$/;

/** `given` is the request as the user made it, with their own schemas and history. */
export function viewOf(given: Params, { modelId, provider }: Model): RequestView {
  const { tools = [], toolChoice, responseFormat, maxOutputTokens, prompt, providerOptions } = given;
  const builtIn = tools.filter(({ inputSchema }) => inputSchema === undefined).map(({ name }) => name);
  const history = sdkHistory(prompt, new Set(builtIn));
  const options = optionsOf(providerOptions);
  return {
    request: {
      modelId,
      provider,
      tools,
      toolChoice: choiceOf(toolChoice),
      jsonAnswer: responseFormat?.type === "json" ? { schema: responseFormat.schema } : undefined,
      maxOutputTokens,
      steps: () => history.steps,
    },
    declared: tools.map((tool) => ({ ...tool, source: tool })),
    history,
    isHistoryStored: options.some((one) => Object.keys(one).some((key) => STORED_HISTORY.test(key) && one[key])),
    hasServerTools: options.some(namesMcpServer),
  };
}

function choiceOf({ type, toolName }: Params["toolChoice"] = { type: "auto" }): TurnRequest["toolChoice"] {
  if (type === "none" || type === "required") return type;
  return toolName === undefined ? undefined : { toolName };
}

function namesMcpServer({ mcpServers }: Readonly<Record<string, unknown>>): boolean {
  return Array.isArray(mcpServers) && mcpServers.length > 0;
}

/** A second request could do something twice: the server keeps this one's input, or runs MCP tools for it. */
export function isSentOnce({ tools = [], providerOptions }: Params): boolean {
  const options = optionsOf(providerOptions);
  return options.some((one) => namesMcpServer(one) || one.conversation) || tools.some(({ id }) => id?.endsWith(".mcp"));
}

/** A copy of the request, as the plan has it. */
export function writeRequest(given: Params, plan: RequestPlan, model: Model): Params {
  const sent = { ...given, prompt: plan.history.messages };
  if (plan.prompted) {
    const { tools: _tools, toolChoice: _choice, responseFormat: _format, ...bare } = sent;
    return plan.prompted.grammar ? withGrammar(bare, plan.prompted.grammar, model) : bare;
  }
  if (!plan.tools) return sent;
  const tools = plannedTools(given.tools ?? [], plan, (tool, { name, inputSchema }) => ({
    ...tool,
    name,
    inputSchema,
  }));
  const { toolChoice } = given;
  if (plan.keepsChoice) return { ...sent, tools, toolChoice: { type: "auto" } };
  if (toolChoice?.toolName === undefined) return { ...sent, tools };
  return { ...sent, tools, toolChoice: { ...toolChoice, toolName: sentName(toolChoice.toolName, plan) } };
}

/**
 * By default `@ai-sdk/openai-compatible` drops a response format's schema, but it copies any option that it doesn't know
 * into the request. Another middleware between us hides that setting, so there the schema goes both ways.
 */
function withGrammar(params: Params, schema: unknown, model: Model): Params {
  const takesSchema = Reflect.get(model, "supportsStructuredOutputs");
  const formatted = takesSchema === false ? params : { ...params, responseFormat: { type: "json", schema } };
  const [provider = "", api] = model.provider.split(".");
  if (takesSchema === true || (takesSchema === undefined && api !== "chat")) return formatted;
  const format = { type: "json_schema", json_schema: { name: "reply", schema } };
  return withOption(formatted, provider.trim(), { response_format: format });
}
