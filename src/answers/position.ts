import type { Json } from "../json/value.js";
import { meets } from "../schema/bounds.js";
import { ARRAY, OBJECT, type Shape, STRING } from "../schema/shape.js";

// A string that a rule may replace is held this long: one of a list of options, or a placeholder such as "None".
const LONGEST_OPTION = 256;
const LONGEST_PLACEHOLDER = 16;

const alternatives = new WeakMap<Shape, readonly Shape[]>();

/**
 * Where a reader is in one object or list, and the shapes that this may still have. A method says whether what was
 * just read fits any of them. It only has to spot what a rule might change, since the whole is checked at the end.
 */
export class Position {
  /** The keys of an object's members so far. */
  readonly keys: Set<string> | undefined;
  /** The key or index of the member being read. The place round the whole answer has none. */
  key: string | number | undefined;

  constructor(
    private shapes: readonly Shape[],
    readonly closer?: "}" | "]",
  ) {
    if (closer === "}") this.keys = new Set();
    if (closer === "]") this.key = -1;
  }

  takesKey(key: string): boolean {
    const isAllowed = (shape: Shape): boolean => {
      if (shape.declared.has(key)) return true;
      // While a required field is missing, a key that the schema doesn't mention may be another name for it.
      return shape.extraKeys === "unmentioned" ? this.hasRequired(shape) : shape.field(key).types !== 0;
    };
    this.key = key;
    this.keys?.add(key);
    return this.narrow(isAllowed);
  }

  startValue(): void {
    if (typeof this.key === "number") this.key++;
  }

  takesScalar(value: Json): boolean {
    return this.narrow((shape) => this.optionsIn(shape).some((option) => meets(value, option)));
  }

  /** How much of a string must be seen before it is sure to stay as it is. It is nothing where no string fits. */
  patience(): number | undefined {
    let least: number | undefined;
    for (const option of this.optionsFor(STRING)) {
      const forBounds = option.bounds.length > 0 ? LONGEST_PLACEHOLDER : 0;
      least = Math.min(least ?? LONGEST_OPTION, option.options ? LONGEST_OPTION : forBounds);
    }
    return least;
  }

  enter(opener: string): Position | undefined {
    const shapes = this.optionsFor(opener === "{" ? OBJECT : ARRAY);
    return shapes.length > 0 ? new Position(shapes, opener === "{" ? "}" : "]") : undefined;
  }

  isComplete(): boolean {
    return !this.keys || this.shapes.some((shape) => this.hasRequired(shape));
  }

  private hasRequired({ required }: Shape): boolean {
    for (const key of required) if (!this.keys?.has(key)) return false;
    return true;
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
    let options = alternatives.get(shape);
    if (!options) {
      options = shape.alternatives();
      alternatives.set(shape, options);
    }
    return options;
  }
}
