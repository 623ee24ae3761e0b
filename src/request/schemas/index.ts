// Which words of a server lead to which loosening of a schema.
import { booleansAsObjects } from "./boolean-schemas.js";
import { constAsEnum } from "./const-as-enum.js";
import {
  dropLargeBounds,
  dropNonStringEnums,
  dropOldForms,
  dropping,
  dropUnanchoredPatterns,
} from "./dropped-keywords.js";
import { everywhere, type Loosening } from "./everywhere.js";
import { inlineReferences } from "./inline-references.js";
import { mergedAllOf } from "./merged-all-of.js";
import { suppliedItems, suppliedProperties, suppliedTypes, untypedLists } from "./missing-parts.js";
import { rootObject } from "./root-object.js";
import { oneOfAsAnyOf } from "./subschemas.js";
import { tuplesAsLists } from "./tuples.js";
import { typeInMembers } from "./type-in-members.js";
import { typeListsAsUnions } from "./type-lists.js";

/** Keywords that every server knows. */
const BASIC = "type nullable description properties required items enum anyOf".split(" ");

/** Keywords that have a `drop-` adaptation each. The set is closed, so no name is ever made of a server's words. */
const DROPPABLE = `$schema $id $anchor $comment title default examples deprecated readOnly writeOnly format pattern
  minLength maxLength contentEncoding contentMediaType minimum maximum exclusiveMinimum exclusiveMaximum multipleOf
  minItems maxItems uniqueItems additionalItems unevaluatedItems contains minContains maxContains minProperties
  maxProperties additionalProperties patternProperties unevaluatedProperties propertyNames dependencies
  dependentRequired dependentSchemas not if then else`.split(/\s+/);

/** Keywords that can be said in other words. */
const REWRITTEN: Readonly<Record<string, SchemaAdaptation>> = {
  $ref: "inline-references",
  $dynamicRef: "inline-references",
  $recursiveRef: "inline-references",
  $defs: "inline-references",
  definitions: "inline-references",
  const: "const-as-enum",
  oneOf: "one-of-as-any-of",
  allOf: "merge-all-of",
  prefixItems: "tuples-as-lists",
};

const KEYWORDS: readonly string[] = [...BASIC, ...DROPPABLE, ...Object.keys(REWRITTEN)];

const dropName = (keyword: string): `drop-${string}` =>
  `drop-${keyword.replace("$", "").replace(/[A-Z]/g, "-$&").toLowerCase()}`;

const inTurn =
  (...loosenings: Loosening[]): Loosening =>
  (schema) =>
    loosenings.reduce((loosened, loosen) => loosen(loosened), schema);

const anyOfOnly = everywhere(oneOfAsAnyOf);

// Several are applied in this order, since one may write what a later one rewrites, such as a list of types.
const NAMED = {
  "inline-references": inlineReferences,
  "root-object": rootObject,
  /** Ollama drops `$ref`, `allOf`, `oneOf` and `const` in silence. */
  "basic-keywords": inTurn(inlineReferences, rootObject, mergedAllOf, anyOfOnly, constAsEnum),
  "merge-all-of": mergedAllOf,
  "tuples-as-lists": tuplesAsLists,
  "booleans-as-objects": booleansAsObjects,
  "drop-old-forms": dropOldForms,
  "one-of-as-any-of": anyOfOnly,
  "const-as-enum": constAsEnum,
  "type-in-members": inTurn(rootObject, typeInMembers),
  "supply-types": inTurn(rootObject, suppliedTypes),
  "type-lists-as-unions": typeListsAsUnions,
  "supply-items": suppliedItems,
  "untyped-lists": untypedLists,
  "supply-properties": suppliedProperties,
  "drop-large-bounds": dropLargeBounds,
  "drop-unanchored-patterns": dropUnanchoredPatterns,
  "drop-non-string-enums": dropNonStringEnums,
  "drop-unknown-keys": dropping((key): boolean => !KEYWORDS.includes(key)),
};

export type SchemaAdaptation = keyof typeof NAMED | `drop-${string}`;

export const SCHEMA_ADAPTATIONS = {
  ...NAMED,
  ...Object.fromEntries(DROPPABLE.map((keyword) => [dropName(keyword), dropping((key) => key === keyword)])),
} as Readonly<Record<SchemaAdaptation, Loosening>>;

export interface SchemaRefusal {
  readonly says: RegExp;
  /** What to try, mildest first. */
  readonly adaptations: readonly SchemaAdaptation[];
}

const row = (says: RegExp, ...adaptations: SchemaAdaptation[]): SchemaRefusal => ({ says, adaptations });
const asPattern = (keywords: readonly string[]): string => keywords.join("|").replaceAll("$", "\\$");

/** Gemini's words about one key of a schema. It lists every such fault, so one refusal can match several rows. */
const geminiKey = (key: string, fault = "Cannot find field"): RegExp =>
  new RegExp(`Unknown name "${key}" at '[^']{0,999}(?:parameters|schema)[^']{0,999}': ${fault}`);

export const SCHEMA_REFUSALS: readonly SchemaRefusal[] = [
  // OpenAI and Azure
  row(/schema must (?:have type 'object'|be a JSON Schema of 'type: "object"')/, "root-object"),
  row(/array schema missing items/, "supply-items"),
  row(/object schema missing properties/, "supply-properties"),
  row(/\] is not of type 'object', 'boolean'/, "tuples-as-lists"),
  // Anthropic, Bedrock and xAI
  row(/input_schema does not support oneOf, allOf, or anyOf|input_schema\.type: /, "root-object"),
  row(/must match JSON Schema draft 2020-12/, "tuples-as-lists", "drop-old-forms", "drop-schema"),
  row(/inputSchema\.json\.type must be one of|tool parameter root must be an object/, "root-object"),
  // Gemini
  ...DROPPABLE.map((keyword) => row(geminiKey(asPattern([keyword])), dropName(keyword))),
  ...Object.entries(REWRITTEN).map(([keyword, name]) => row(geminiKey(asPattern([keyword])), name)),
  row(geminiKey(`(?!(?:${asPattern(KEYWORDS)})")[^"]{1,99}`), "drop-unknown-keys"),
  row(geminiKey("type", "Proto field is not repeating"), "type-lists-as-unions"),
  row(geminiKey("items", "Proto field is not repeating"), "tuples-as-lists"),
  row(/\.items: missing field/, "supply-items", "untyped-lists"),
  row(/\.enum\[\d+\]' \(TYPE_STRING\)/, "drop-non-string-enums"),
  // Moonshot and Fireworks
  row(/type should be defined in anyOf items/, "type-in-members"),
  row(/type is not defined|could not understand the instance/, "supply-types"),
  row(/conflicting keywords found after \$ref|not allowed at the same level as \$ref/, "inline-references"),
  // llama.cpp, LM Studio and Ollama
  row(/Pattern must start with '\^' and end with '\$'/, "drop-unanchored-patterns"),
  row(/failed to parse grammar/i, "drop-large-bounds", "drop-pattern", "drop-max-length", "drop-max-items"),
  row(/conversion failed:\s+(?:Invalid pattern|Unbalanced)/, "drop-pattern"),
  row(/Unrecognized schema/, "booleans-as-objects", "drop-old-forms", "supply-types"),
  row(/Error resolving ref/, "inline-references"),
  row(/cannot unmarshal bool into Go struct field \S{0,99}parameters/i, "booleans-as-objects", "drop-old-forms"),
];
