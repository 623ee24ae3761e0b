// Which options hold for one request: the middleware's, those of another layer of ours, and the request's own.
import { BoundedCache } from "../../base/cache.js";
import { checkOptions, optionError } from "../../base/option-checks.js";
import { isRecord } from "../../json/value.js";
import { OPTION_CHECKS, type ToolRepairOptions } from "../../options.js";
import { Pipeline } from "../../pipeline.js";
import { sharedMap } from "./origins.js";
import type { Params } from "./shapes.js";

/** One layer's part in one request. */
export interface Layer {
  readonly options: ToolRepairOptions;
  /** The request's tools and format as the outermost layer got them, before any schema was rewritten. */
  readonly given: Params;
  /** A layer nearer the model judges the response, with these options. */
  hasStoodDown: boolean;
}

const TWO_LAYERS =
  "This model is wrapped in toolRepair() twice. Each call is judged once, and where both layers set an option, the outer one wins.";
const MAX_VARIANTS = 64;
/** They hold functions or regular expressions. */
const NOT_DATA = ["onRepair", "rules", "profiles"];

/** The pipeline for a request, and this layer's part in it. */
export function joinLayers(own: Pipeline, params: Params): { pipeline: Pipeline; layer: Layer } {
  const { reporter, observe } = own.settings;
  // A layer that only observes changes nothing, so it has no other to agree with.
  const outer = observe ? undefined : layerIn(params);
  if (outer) {
    outer.hasStoodDown = true;
    reporter.warn(TWO_LAYERS);
  }
  const pipeline = forRequest(outer ? under(outer.options, own) : own, requestOptions(params));
  const given = outer ? asGivenTo(outer, params) : params;
  return { pipeline, layer: { options: pipeline.settings.options, given, hasStoodDown: false } };
}

/** The pipelines that have been made from one: by an outer layer's options, and by the text of a request's. */
const variants = new WeakMap<Pipeline, { byLayer: WeakMap<object, Pipeline>; byRequest: BoundedCache<Pipeline> }>();

function variantsOf(base: Pipeline): NonNullable<ReturnType<typeof variants.get>> {
  const known = variants.get(base) ?? {
    byLayer: new WeakMap(),
    byRequest: new BoundedCache({ maxSize: MAX_VARIANTS }),
  };
  variants.set(base, known);
  return known;
}

function under(outer: ToolRepairOptions, base: Pipeline): Pipeline {
  const { byLayer } = variantsOf(base);
  const pipeline = byLayer.get(outer) ?? overridden(base, outer);
  byLayer.set(outer, pipeline);
  return pipeline;
}

function forRequest(base: Pipeline, given: ToolRepairOptions | undefined): Pipeline {
  if (!given) return base;
  // Tags may differ on every request.
  const { tags, ...overrides } = given;
  const key = JSON.stringify(overrides, (_key, value) => (value instanceof RegExp ? String(value) : value));
  const { byRequest } = variantsOf(base);
  const pipeline = byRequest.get(key) ?? overridden(base, overrides);
  byRequest.set(key, pipeline);
  return tags ? pipeline.withTags({ ...base.settings.options.tags, ...tags }) : pipeline;
}

function overridden({ settings }: Pipeline, overrides: ToolRepairOptions): Pipeline {
  return new Pipeline(merged(settings.options, overrides), {}, settings.reporter.warned);
}

/**
 * Marks a request for any layer further in. The mark is a copy of the last message: other middleware copy the
 * params and the prompt but keep the messages, and nothing of it can reach a provider or another request.
 */
export function withLayer(params: Params, layer: Layer): Params {
  const last = params.prompt.at(-1);
  if (!isRecord(last)) return params;
  const mark = { ...last };
  sharedMap<Layer>("layers").set(mark, layer);
  return { ...params, prompt: params.prompt.with(-1, mark) };
}

function layerIn({ prompt }: Params): Layer | undefined {
  const layers = sharedMap<Layer>("layers");
  const mark = prompt.findLast((message) => isRecord(message) && layers.has(message));
  return layers.get(mark as object);
}

/** The request without what the outer layer changed for the model's sake. */
function asGivenTo({ given }: Layer, params: Params): Params {
  const { tools: originals = [], includeRawChunks } = given;
  const byName = new Map(originals.map((tool) => [tool.name, tool]));
  const tools = params.tools?.map((tool) => byName.get(tool.name) ?? tool) ?? [];
  return { ...params, tools, includeRawChunks };
}

/** Only the request's own are read. Those on a message or a part may have come back from a browser. */
function requestOptions({ providerOptions }: Params): ToolRepairOptions | undefined {
  const options = providerOptions?.toolRepair;
  if (options === undefined) return undefined;
  const name = NOT_DATA.find((one) => isRecord(options) && options[one] !== undefined);
  if (name) throw optionError(`${name} is not plain data, so it goes on toolRepair() and not in providerOptions`);
  checkOptions(options, OPTION_CHECKS);
  return options as ToolRepairOptions;
}

/** Options that are tables are merged entry by entry. Any other is replaced. */
function merged(base: ToolRepairOptions, overrides: ToolRepairOptions): ToolRepairOptions {
  const result: Record<string, unknown> = { ...base };
  for (const [name, value] of Object.entries(overrides)) {
    const earlier = result[name];
    if (value !== undefined) result[name] = isRecord(value) && isRecord(earlier) ? { ...earlier, ...value } : value;
  }
  return result;
}
