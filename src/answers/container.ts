import type { Json } from "../json/value.js";
import { meets } from "../schema/bounds.js";
import { ARRAY, OBJECT, type Shape, STRING, shapeOf } from "../schema/shape.js";
import { hasRequired, type StrayKeys } from "./stray-keys.js";

// A string that a rule may replace is held this long: one of a list of options, or a placeholder such as "None".
const LONGEST_OPTION = 256;
const LONGEST_PLACEHOLDER = 16;

// Under a key that the schema forbids, a repair drops a null or an empty string.
const NOT_EMPTY = { type: ["string", "number", "boolean", "object", "array"], minLength: 1 };

const alternatives = new WeakMap<Shape, readonly Shape[]>();

/**
 * An object or list that is being read, and the shapes that it may still have. A method says whether what was
 * just read fits any of them. It only has to spot what a rule might change, since the whole is checked at the end.
 */
export class Container {
  /** The keys of an object's members so far. */
  readonly keys: Set<string> | undefined;
  /** The key or index of the member being read. The container outside the whole answer has none. */
  key: string | number | undefined;
  private strayCount = 0;

  constructor(
    private shapes: readonly Shape[],
    private readonly strays: StrayKeys | undefined,
    readonly closer?: "}" | "]",
  ) {
    if (closer === "}") this.keys = new Set();
    if (closer === "]") this.key = -1;
  }

  /** So far the object has keys, and none that the schema knows. */
  get hasOnlyStrays(): boolean {
    return this.strayCount > 0 && this.strayCount >= (this.keys?.size ?? 0);
  }

  takesKey(key: string): boolean {
    const { shapes, strays, keys } = this;
    this.key = key;
    keys?.add(key);
    if (!strays || !keys || this.narrow((shape) => strays.isValid(key, shape, keys))) return true;
    this.shapes = shapes;
    this.strayCount++;
    return this.narrow((shape) => strays.letsThrough(key, shape, keys));
  }

  startValue(): void {
    if (typeof this.key === "number") this.key++;
  }

  takesScalar(value: Json): boolean {
    return this.narrow((shape) => this.optionsIn(shape).some((option) => meets(value, option)));
  }

  /** How many characters of a string to hold, before no rule can replace it. `undefined` where no string fits. */
  lengthToHold(): number | undefined {
    let least: number | undefined;
    for (const option of this.optionsFor(STRING)) {
      const forBounds = option.bounds.length > 0 ? LONGEST_PLACEHOLDER : 0;
      least = Math.min(least ?? LONGEST_OPTION, option.options ? LONGEST_OPTION : forBounds);
    }
    return least;
  }

  enter(opener: string): Container | undefined {
    const shapes = this.optionsFor(opener === "{" ? OBJECT : ARRAY);
    return shapes.length > 0 ? new Container(shapes, this.strays, opener === "{" ? "}" : "]") : undefined;
  }

  isComplete(): boolean {
    const { keys } = this;
    return !keys || this.shapes.some((shape) => hasRequired(shape, keys));
  }

  private narrow(fits: (shape: Shape) => boolean): boolean {
    if (this.shapes.length === 1) return fits(this.shapes[0] as Shape);
    this.shapes = this.shapes.filter(fits);
    return this.shapes.length > 0;
  }

  private optionsFor(type: number): Shape[] {
    const found: Shape[] = [];
    for (const shape of this.shapes) {
      for (const option of this.optionsIn(shape))
        if (option.admits(type) && !found.includes(option)) found.push(option);
    }
    return found;
  }

  /** The shapes that the member being read may have. */
  private optionsIn(holder: Shape): readonly Shape[] {
    const { key } = this;
    let shape = holder;
    if (key !== undefined) shape = typeof key === "number" ? holder.item(key) : holder.field(key);
    if (typeof key === "string" && shape.types === 0 && !holder.declared.has(key)) shape = shapeOf(NOT_EMPTY);
    let options = alternatives.get(shape);
    if (!options) {
      options = shape.alternatives();
      alternatives.set(shape, options);
    }
    return options;
  }
}
