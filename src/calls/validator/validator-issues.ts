import { isRecord } from "../../json/value.js";
import { textIn } from "../../schema/keywords.js";
import { TYPES } from "../../schema/shape.js";

export type Key = string | number;

/** An issue from zod 3, zod 4 or a Standard Schema, in one shape. */
export interface ValidatorIssue {
  readonly path: readonly Key[];
  readonly message: string;
  /** The message is the library's own, and says no more than the schema does. */
  readonly isStock?: boolean;
  readonly type?: string | undefined;
  readonly options?: readonly unknown[] | undefined;
  readonly isUnknownKey?: boolean;
  /** It comes from a function of the user's, which no JSON Schema shows. */
  readonly isRefinement?: boolean;
  /** The validator didn't say where inside the value the fault is. */
  readonly isVague?: boolean;
  /** For a union, the issues of each member. */
  readonly branches?: readonly (readonly ValidatorIssue[])[] | undefined;
}

type RawIssue = Readonly<Record<string, unknown>>;

const MAX_CAUSES = 6;
// The names in zod, Valibot and ArkType.
const REFINEMENT = /^(?:custom|(?:raw_|partial_)?check(?:_items)?|predicate)$/;

// How zod and Valibot begin the messages that say no more than the schema does. Any other is worth passing on.
const STOCK_MESSAGES = [
  /^(?:Invalid|Invalid input|Required)$/,
  /^Invalid (?:input: expected|option: expected|(?:discriminator|enum|literal) value|string: must match pattern)/,
  /^Invalid (?:type|key|length|value|format|integer|multiple): (?:Expected|Received)/,
  /^(?:Too (?:small|big): expected|Expected .+, received|Unrecognized key|(?:String|Number|Array) must (?:be|contain))/,
];

/** The issues in a validator's result or error, wherever in its chain of causes they are. There is at least one. */
export function issuesIn(error: unknown): ValidatorIssue[] {
  let cause = error;
  let message = "invalid";
  for (let depth = 0; depth < MAX_CAUSES && isRecord(cause); depth++) {
    if (typeof cause.message === "string") message = cause.message;
    cause = cause.issues ?? cause.cause;
  }
  const issues = Array.isArray(cause) ? normalize(cause, []) : [];
  return issues.length > 0 ? issues : [{ path: [], message, isVague: true }];
}

function normalize(issues: readonly unknown[], base: readonly Key[]): ValidatorIssue[] {
  return [...issues].filter(isRecord).flatMap((issue): ValidatorIssue[] => {
    const segments: unknown[] = Array.isArray(issue.path) ? issue.path : [];
    const keys = segments.map((segment) => (isRecord(segment) ? segment.key : segment));
    const path = [...base, ...keys.map((key) => (typeof key === "number" ? key : textIn(key)))];
    const message = textIn(issue.message) || "invalid";
    const isStock = STOCK_MESSAGES.some((stock) => stock.test(message));
    if (Array.isArray(issue.keys)) {
      return issue.keys.map((key) => ({ path: [...path, textIn(key)], message, isStock, isUnknownKey: true }));
    }
    const kind = textIn(issue.code ?? issue.type);
    const type = textIn(issue.expected).toLowerCase();
    const branches = branchesOf(issue, path);
    return [
      {
        path,
        message,
        isStock,
        type: TYPES.has(type) ? type : undefined,
        options: kind === "invalid_literal" ? [issue.expected] : [issue.options, issue.values].find(Array.isArray),
        isRefinement: REFINEMENT.test(kind),
        isVague: issue.path === undefined ? !REFINEMENT.test(kind) : kind.includes("union") && !branches?.length,
        branches,
      },
    ];
  });
}

/** zod 3 gives a member's paths from the root, and zod 4 from the union. */
function branchesOf({ unionErrors, errors }: RawIssue, path: readonly Key[]): ValidatorIssue[][] | undefined {
  if (Array.isArray(unionErrors)) return unionErrors.map(issuesIn);
  return Array.isArray(errors) ? errors.filter(Array.isArray).map((member) => normalize(member, path)) : undefined;
}

/** Makes the look-up for what the validator has against the value at a path, apart from its fields and items. */
export function objections(issues: readonly ValidatorIssue[]): (path: readonly Key[]) => ValidatorIssue[] {
  const byPath = new Map<string, ValidatorIssue[]>();
  const queue = [...issues];
  for (const issue of queue) {
    const here = byPath.get(JSON.stringify(issue.path)) ?? [];
    here.push(issue);
    byPath.set(JSON.stringify(issue.path), here);
    for (const inner of issue.branches?.flat() ?? []) queue.push(inner);
  }
  const at = (path: readonly Key[]): ValidatorIssue[] => byPath.get(JSON.stringify(path)) ?? [];
  return (path) => {
    const above = path.flatMap((_, length) => at(path.slice(0, length)).find(({ isVague }) => isVague) ?? []);
    return [...at(path), ...above];
  };
}
