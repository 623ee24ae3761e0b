import { validatorOf } from "../calls/validator/question.js";
import { type AliasTable, meaningOf } from "../calls/values/aliases.js";
import { fold } from "../schema/roles.js";
import { type Shape, shapeOf } from "../schema/shape.js";

interface StandardJsonSchema {
  readonly jsonSchema?: { input(options: { target: string }): unknown };
}

/** Says which keys that a schema doesn't declare may stream on, because no repair will need to change them. */
export class StrayKeys {
  /** The shape to follow the answer with. */
  readonly shape: Shape;
  /** The names of those that went out, and that the validator will strip. */
  readonly stripped = new Set<string>();
  private readonly hasValidator: boolean;

  /** With `isBare`, nothing was taken off the answer, so it goes on unchanged if an unknown key is its only fault. */
  constructor(
    schema: unknown,
    private readonly aliases: AliasTable,
    private readonly isBare: boolean,
  ) {
    // The SDK closes every object in the schema that it sends. The validator's own closes only the strict ones.
    const own = (validatorOf(schema) as StandardJsonSchema | undefined)?.jsonSchema?.input({ target: "draft-07" });
    this.hasValidator = own !== undefined;
    this.shape = shapeOf(own ?? schema);
  }

  /** Whether the schema itself takes the key. While a required field is missing, it may be another name for that. */
  isValid(key: string, shape: Shape, seen: ReadonlySet<string>): boolean {
    if (shape.declared.has(key)) return true;
    if (shape.extraKeys !== "unmentioned") return shape.field(key).types !== 0;
    return !this.hasValidator && hasRequired(shape, seen);
  }

  /** Whether a key that is not valid may go out all the same. */
  letsThrough(key: string, shape: Shape, seen: ReadonlySet<string>): boolean {
    const fields = this.fieldsMeantBy(key, shape);
    if (!this.hasValidator) return this.isBare && fields.length === 0 && hasRequired(shape, seen);
    if (shape.extraKeys !== "unmentioned" || fields.some((field) => !seen.has(field))) return false;
    this.stripped.add(key);
    return true;
  }

  /** The declared fields that a rule may read the key as, such as `Year`, `file_path`, `timeout_ms` or `address.city`. */
  private fieldsMeantBy(key: string, shape: Shape): string[] {
    const firstWord = fold(key.split(/[_.[]|(?=[A-Z])/)[0] ?? "");
    const prefixes = [...shape.declared].filter((field) => fold(field) === firstWord);
    return [...meaningOf(key, shape, this.aliases).fields, ...prefixes];
  }
}

export function hasRequired({ required }: Shape, seen: ReadonlySet<string>): boolean {
  for (const key of required) if (!seen.has(key)) return false;
  return true;
}
