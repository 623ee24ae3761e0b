import { resolveOptions, type ToolRepairOptions } from "../../pipeline/options.js";
import { rewritesSchemas, type TurnRequest } from "../../pipeline/request.js";
import { Turn } from "../../pipeline/turn.js";
import { withoutAnchors } from "../../schema/anchors.js";
import { repairGenerated } from "./generate.js";
import { annotate } from "./notes.js";
import type { CallPart, GenerateResult, Params, StreamResult } from "./shapes.js";
import { repairStreamed } from "./stream.js";
import { logWarnings, type ModelIdentity } from "./warnings.js";

interface Call {
  params: object;
  model: { readonly provider: string; readonly modelId: string };
}

/** Fits `wrapLanguageModel`, `wrapProvider` and `createProviderRegistry` in ai 5, 6 and 7. */
export interface ToolRepairMiddleware {
  readonly specificationVersion: "v3";
  transformParams<Options extends object>(call: Call & { params: Options }): Promise<Options>;
  wrapGenerate<Result>(call: Call & { doGenerate: () => PromiseLike<Result> }): Promise<Result>;
  wrapStream<Result>(call: Call & { doStream: () => PromiseLike<Result> }): Promise<Result>;
}

/** Middleware that repairs tool calls, handles leaked and phantom calls, and tells the model what it fixed. */
export function toolRepair(options: ToolRepairOptions = {}): ToolRepairMiddleware {
  const settings = resolveOptions(options);
  // Arguments are checked against the schemas that the user wrote, not the copies that the model saw.
  const ownTools = new WeakMap<object, Params["tools"]>();
  const turnFor = ({ params, model }: Call): Turn<CallPart> => {
    const sent = params as Params;
    return new Turn(settings, requestOf(sent, (sent.tools && ownTools.get(sent.tools)) ?? sent.tools, model.modelId));
  };

  return {
    specificationVersion: "v3",

    async transformParams({ params, model }) {
      if (settings.observe) return params;
      try {
        const given = params as Params;
        const prompt = annotate(given.prompt, settings.notes);
        const sent = rewritesSchemas(settings, model.modelId) ? withSchemasToSend(given) : given;
        if (sent.tools && sent !== given) ownTools.set(sent.tools, given.tools);
        return prompt === given.prompt && sent === given ? params : { ...params, ...sent, prompt };
      } catch (error) {
        settings.reporter.fault(error, model.modelId);
        return params;
      }
    },

    async wrapGenerate<Result>(call: Call & { doGenerate: () => PromiseLike<Result> }) {
      const doGenerate = call.doGenerate as () => PromiseLike<GenerateResult>;
      return (await repairGenerated(doGenerate, turnFor(call), (call.params as Params).abortSignal)) as Result;
    },

    async wrapStream<Result>(call: Call & { doStream: () => PromiseLike<Result> }) {
      const doStream = call.doStream as () => PromiseLike<StreamResult>;
      const warn = (messages: readonly string[]): void => logWarnings(messages, call.model as ModelIdentity);
      return (await repairStreamed(
        { doStream, warn, abortSignal: (call.params as Params).abortSignal },
        turnFor(call),
      )) as Result;
    },
  };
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

function requestOf({ toolChoice, responseFormat }: Params, tools: Params["tools"], modelId: string): TurnRequest {
  const toolName = toolChoice?.toolName;
  return {
    modelId,
    tools: tools ?? [],
    toolChoice: toolChoice?.type === "none" ? "none" : toolName === undefined ? undefined : { toolName },
    jsonResponse: responseFormat?.type === "json",
    acceptsBlankInput: true,
  };
}
