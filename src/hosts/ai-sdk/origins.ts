import type { Turn } from "../../pipeline/turn.js";

/**
 * The middleware that each call part came through, for the hook, which the SDK hands the same object.
 * Metadata can't say this: in observe mode, and for an exempt tool, the call must not change.
 */
export const origins = new WeakMap<object, Turn["origin"]>();
