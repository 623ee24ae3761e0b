/** Bounds on what a model can make us do. Past one, its output goes on as it came. */
export interface Limits {
  /** Characters in one call's arguments. */
  readonly inputLength: number;
  /** Levels of nesting in one call's arguments. At most 250. */
  readonly depth: number;
  /** Characters of text held back while they may be a leaked call. */
  readonly heldText: number;
  /** Calls repaired or recovered in one response. */
  readonly calls: number;
  /** Second requests in one turn, those after a phantom call included. It may be 0. */
  readonly asks: number;
}

/** `work` is the number of steps spent on one call. It grows with the input's length and has no option. */
export type LimitName = Exclude<keyof Limits, "asks"> | "work";

export const DEFAULT_LIMITS: Limits = {
  inputLength: 32_000_000,
  depth: 100,
  heldText: 32_000_000,
  calls: 256,
  asks: 1,
};

/** The deepest input that the recursive walks can take on a default stack. */
export const MAX_DEPTH = 250;

export class LimitError extends Error {
  constructor(readonly limit: LimitName) {
    super(`The ${limit} limit was reached.`);
  }
}
