import { resolveOptions, type Settings, type ToolRepairOptions } from "../../options.js";

export interface Origin {
  readonly settings: Settings;
  readonly modelId: string;
}

/** Only plain options cross between copies of this library, whose rules and classes are not each other's. */
interface SharedOrigin {
  readonly options: ToolRepairOptions;
  readonly modelId: string;
}

const resolved = new WeakMap<ToolRepairOptions, Settings>();

/** A WeakMap that the CommonJS and ES builds share when one process loads both. */
export function sharedMap<Value>(name: string): WeakMap<object, Value> {
  const holder = globalThis as Record<symbol, WeakMap<object, Value> | undefined>;
  const key = Symbol.for(`ai-sdk-tool-repair.${name}`);
  holder[key] ??= new WeakMap();
  return holder[key];
}

/**
 * The middleware that each call part came through, for the hook, which the SDK hands the same object.
 * Metadata can't say this: in observe mode, and for an exempt tool, the call must not change.
 */
export const origins = {
  set(call: object, { settings, modelId }: Origin): void {
    resolved.set(settings.options, settings);
    sharedMap<SharedOrigin>("origins").set(call, { options: settings.options, modelId });
  },

  get(call: object): Origin | undefined {
    const shared = sharedMap<SharedOrigin>("origins").get(call);
    if (!shared) return undefined;
    const settings = resolved.get(shared.options) ?? resolveOptions(shared.options);
    resolved.set(shared.options, settings);
    return { settings, modelId: shared.modelId };
  },
};
