import type { HostNeeds } from "../../driver/parts.js";
import type { Exchange, Reply } from "../../driver/relay/exchange.js";
import { relayStream } from "../../driver/relay/stream.js";
import { relayWhole } from "../../driver/relay/whole.js";
import type { ToolRepairOptions } from "../../options.js";
import { Pipeline } from "../../pipeline.js";
import { AdaptationMemory } from "../../request/adaptations/memory.js";
import { Attempts } from "../../request/attempts.js";
import { SDK_NEEDS } from "./codec.js";
import { joinLayers, type Layer, withLayer } from "./layers.js";
import { origins } from "./origins.js";
import { isSentOnce, viewOf, writeRequest } from "./request.js";
import { needsRawChunks, serverOf } from "./server.js";
import type { GenerateResult, Model, Params, StreamResult } from "./shapes.js";
import { type SpanListener, spanListener } from "./span.js";
import { SdkStreamCodec } from "./stream-codec.js";
import { askValidator } from "./validator.js";
import { decodeResult, encodeResult } from "./whole-codec.js";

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

/** What `transformParams` has worked out about a request. */
interface PlannedCall {
  readonly pipeline: Pipeline;
  readonly layer: Layer;
  /** Absent after a fault of ours, when the request goes on as it came. */
  readonly attempts?: Attempts | undefined;
}

/** One request on its way through the middleware. */
interface Passage extends PlannedCall {
  readonly model: Model;
  readonly sent: Params;
  /** Puts an event on the span of the model call, if it is traced. */
  readonly span: SpanListener | undefined;
}

/** Middleware that makes tool calls work: it repairs them, asks again for lost ones, and adapts a refused request. */
export function toolRepair(options: ToolRepairOptions = {}): ToolRepairMiddleware {
  const own = new Pipeline(options);
  const memory = new AdaptationMemory();
  const planned = new WeakMap<object, PlannedCall>();
  const passageOf = ({ params, model }: Call): Passage => ({
    ...(planned.get(params) ?? joinLayers(own, params as Params)),
    model: model as Model,
    sent: params as Params,
    span: spanListener(),
  });

  return {
    specificationVersion: "v3",

    async transformParams({ params, model }) {
      const call = joinLayers(own, params as Params);
      const { attempts, toSend } = firstAttempt(call, model as Model, memory);
      // In the prompted form, a layer further in sees no tools, so it can't take this one's place.
      const sent = own.settings.observe || attempts?.plan.prompted ? toSend : withLayer(toSend, call.layer);
      planned.set(sent, { ...call, attempts });
      return sent as typeof params;
    },

    async wrapGenerate<Result>(call: Call & { doGenerate: () => PromiseLike<Result> }) {
      return (await generate(passageOf(call), call.doGenerate as () => PromiseLike<GenerateResult>)) as Result;
    },

    async wrapStream<Result>(call: Call & { doStream: () => PromiseLike<Result> }) {
      return (await stream(passageOf(call), call.doStream as () => PromiseLike<StreamResult>)) as Result;
    },
  };
}

function firstAttempt(
  { pipeline: { settings }, layer: { given } }: PlannedCall,
  model: Model,
  memory: AdaptationMemory,
): { attempts?: Attempts; toSend: Params } {
  try {
    const attempts = new Attempts(viewOf(given, model), settings, serverOf(given, model, memory));
    const toSend = writeRequest(given, attempts.plan, model);
    const needsRaw = !settings.observe && needsRawChunks(given, model, attempts);
    return { attempts, toSend: needsRaw ? { ...toSend, includeRawChunks: true } : toSend };
  } catch (error) {
    settings.reporter.fault(error, model.modelId);
    return { toSend: { ...given } };
  }
}

async function generate(passage: Passage, doGenerate: () => PromiseLike<GenerateResult>): Promise<GenerateResult> {
  const { model, layer, pipeline } = passage;
  const first = await replyTo(doGenerate);
  if (layer.hasStoodDown) return bodyOf(first);
  const exchange = exchangeFor(passage, "whole", (params) => model.doGenerate(params));
  const [parts] = (await relayWhole(first, exchange, (result) => [decodeResult(result)])) ?? [];
  const result = parts ? encodeResult(parts, model, first.failure ? [] : (first.body.warnings ?? [])) : bodyOf(first);
  const origin = { settings: pipeline.settings, modelId: model.modelId };
  for (const part of result.content) if (part.type === "tool-call") origins.set(part, origin);
  return result;
}

async function stream(passage: Passage, doStream: () => PromiseLike<StreamResult>): Promise<StreamResult> {
  const { model, layer, pipeline } = passage;
  let result: StreamResult | undefined;
  const streamOf = async (send: () => PromiseLike<StreamResult>): Promise<StreamResult["stream"]> => {
    const sent = await send();
    result ??= sent;
    return sent.stream;
  };
  const first = await replyTo(() => streamOf(doStream));
  const exchange = exchangeFor(passage, "calls", (params) => streamOf(() => model.doStream(params)));
  const codec = new SdkStreamCodec(
    model,
    { settings: pipeline.settings, modelId: model.modelId },
    layer.given.includeRawChunks === true,
  );
  const repaired = bodyOf(layer.hasStoodDown ? first : await relayStream(first, exchange, codec));
  return { ...result, stream: repaired };
}

function exchangeFor<Body>(
  { pipeline, layer: { given }, attempts, model, sent, span }: Passage,
  holds: HostNeeds["holds"],
  send: (params: Params) => PromiseLike<Body>,
): Exchange<Body> {
  const needs = { ...SDK_NEEDS, holds, isRequestFixed: !attempts || isSentOnce(given) };
  const { request } = attempts?.view ?? viewOf(given, model);
  const next = (): Params =>
    attempts ? { ...writeRequest(given, attempts.plan, model), includeRawChunks: sent.includeRawChunks } : sent;
  return {
    newTurn: () => pipeline.turn(request, needs, span, attempts),
    resend: async () => ({ body: await send(next()) }),
    signal: sent.abortSignal,
    validate: askValidator,
  };
}

async function replyTo<Body>(send: () => PromiseLike<Body>): Promise<Reply<Body>> {
  try {
    return { body: await send() };
  } catch (error) {
    return { failure: { error } };
  }
}

function bodyOf<Body>(reply: Reply<Body>): Body {
  if (reply.failure) throw reply.failure.error;
  return reply.body;
}
