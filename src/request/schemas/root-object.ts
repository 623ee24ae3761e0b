import { own } from "../../json/value.js";
import { listIn, recordIn } from "../../schema/keywords.js";
import type { Keywords } from "../../schema/types.js";
import { both, describeInstead, either, hasType } from "./edits.js";
import { inlineReferences } from "./inline-references.js";
import { mergeMembers } from "./merged-all-of.js";
import { withoutUnevaluated } from "./subschemas.js";

const NOT_AT_THE_ROOT = ["anyOf", "oneOf", "allOf", "enum", "const", "not"];

/** Makes the root one object, with the fields of every member of its union. A tool's input is always an object. */
export function rootObject(schema: unknown): unknown {
  const root = recordIn(schema);
  if (root.type === "object" && !NOT_AT_THE_ROOT.some((keyword) => keyword in root)) return schema;
  return { properties: {}, ...asOneObject(inlineReferences(schema)), type: "object" };
}

function asOneObject(schema: unknown): Keywords {
  const node = mergeMembers(recordIn(schema));
  const unions = [node.anyOf, node.oneOf].filter(Array.isArray).map(fieldsOfUnion);
  return unions.reduce(both, withoutUnevaluated(describeInstead(node, NOT_AT_THE_ROOT)));
}

function fieldsOfUnion(union: readonly unknown[]): Keywords {
  const members = union.map(asOneObject).filter((member) => !member.type || hasType(member, "object"));
  const names = new Set(members.flatMap((member) => Object.keys(recordIn(member.properties))));
  const fields = [...names].map((name) => [name, either(members.flatMap((member) => schemasOfField(member, name)))]);
  const required = listIn(members[0]?.required).filter((name) =>
    members.every((member) => listIn(member.required).includes(name)),
  );
  return { properties: Object.fromEntries(fields), ...(required.length > 0 && { required }) };
}

/** A member that doesn't declare the field takes any value for it, unless it forbids other keys. */
function schemasOfField(member: Keywords, name: string): unknown[] {
  const declared = own(recordIn(member.properties), name);
  if (declared !== undefined) return [declared];
  return member.additionalProperties === false && !member.patternProperties ? [] : [{}];
}
