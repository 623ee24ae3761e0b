import { isRecord } from "../../json/value.js";
import { rewritesSchemas } from "../../options.js";
import type { Pipeline } from "../../pipeline.js";
import { type Step, stepsIn } from "../../request/history/past.js";
import type { TurnRequest } from "../../request/request.js";
import { withoutAnchors } from "../../schema/anchors.js";
import { readHistory } from "./history.js";
import { editHistory } from "./history-edits.js";
import type { Model, Params } from "./shapes.js";

/** In a stream, only the raw chunks of these provider packages hold all that the server said of a rejection. */
const LOSES_REJECTIONS = /^(?:groq|openrouter|google)/;

/** `given` is the request as the user made it, with their own schemas and history. */
export function turnRequestOf(given: Params, { modelId, provider }: Model): TurnRequest {
  const { tools = [], toolChoice, responseFormat, maxOutputTokens, prompt } = given;
  let steps: Step[] | undefined;
  return {
    modelId,
    provider,
    tools,
    toolChoice: choiceOf(toolChoice),
    jsonAnswer: responseFormat?.type === "json" ? { schema: responseFormat.schema } : undefined,
    maxOutputTokens,
    steps: () => {
      steps ??= stepsIn(readHistory(prompt));
      return steps;
    },
  };
}

function choiceOf({ type, toolName }: Params["toolChoice"] = { type: "auto" }): TurnRequest["toolChoice"] {
  if (type === "none" || type === "required") return type;
  return toolName === undefined ? undefined : { toolName };
}

/** A second request could do something twice: the server keeps this one's input, or runs MCP tools for it. */
export function isSentOnce({ tools = [], providerOptions = {} }: Params): boolean {
  const options = Object.values(providerOptions).filter(isRecord);
  const namesMcpServer = options.some(({ mcpServers }) => Array.isArray(mcpServers) && mcpServers.length > 0);
  return (
    namesMcpServer || options.some(({ conversation }) => conversation) || tools.some(({ id }) => id?.endsWith(".mcp"))
  );
}

/** The request as the model should see it. It is the same object when nothing has to change. */
export function paramsToSend(given: Params, pipeline: Pipeline, { modelId, provider }: Model): Params {
  const items = readHistory(given.prompt);
  const edits = pipeline.edits(items, stepsIn(items), modelId, undefined, given.tools);
  const edited = edits.size > 0 ? { ...given, prompt: editHistory(given.prompt, edits) } : given;
  const sent = rewritesSchemas(pipeline.settings, modelId) ? withSchemasToSend(edited) : edited;
  const { observe, rejectedCalls } = pipeline.settings;
  const mayBeRejected = rejectedCalls !== "off" && (given.tools !== undefined || given.responseFormat?.type === "json");
  return mayBeRejected && !observe && LOSES_REJECTIONS.test(provider) ? { ...sent, includeRawChunks: true } : sent;
}

function withSchemasToSend(params: Params): Params {
  const { tools, responseFormat: format } = params;
  return {
    ...params,
    ...(tools && {
      tools: tools.map((tool) =>
        tool.inputSchema ? { ...tool, inputSchema: withoutAnchors(tool.inputSchema) } : tool,
      ),
    }),
    ...(format?.schema !== undefined && { responseFormat: { ...format, schema: withoutAnchors(format.schema) } }),
  };
}
