import type { Json } from "../../json/value.js";
import { fieldName, isOptional, type Place } from "../../schema/place.js";
import type { Shape } from "../../schema/shape.js";
import { agree, type Mended, type Repair } from "./rule.js";

/** The result of mending a value against one shape, before it is known whether that shape is the one to take. */
export interface Trial {
  readonly value: Mended;
  readonly valid: boolean;
  readonly repairs: readonly Repair[];
  readonly unknownKeys: number;
  readonly omitsField: boolean;
}

/** The trial with the fewest changes. Nothing comes back when two tie with different results. */
export function cheapest(trials: readonly Trial[]): Trial | undefined {
  const cost = (trial: Trial): number => trial.repairs.length + 2 * trial.unknownKeys;
  const least = Math.min(...trials.map(cost));
  const [best, ...tied] = trials.filter((trial) => cost(trial) === least);
  return best && tied.every((trial) => agree(trial.value, best.value)) ? best : undefined;
}

/** The trials of objects and lists. Without them, nested unions would take exponential time. */
export class Trials {
  readonly #byValue = new Map<Json, { shape: Shape; field: string; trial: Trial }[]>();

  get(value: Json, shape: Shape, place: Place | undefined): Trial | undefined {
    return this.#byValue.get(value)?.find((entry) => entry.shape === shape && entry.field === fieldId(place))?.trial;
  }

  add(value: Json, shape: Shape, place: Place | undefined, trial: Trial): void {
    if (typeof value !== "object" || value === null) return;
    const earlier = this.#byValue.get(value) ?? [];
    earlier.push({ shape, field: fieldId(place), trial });
    this.#byValue.set(value, earlier);
  }
}

/** What rules can read from a place. Two places with the same id get the same fixes, so they share a trial. */
const fieldId = (place?: Place): string => `${typeof place?.key}${isOptional(place)}${fieldName(place)}`;
