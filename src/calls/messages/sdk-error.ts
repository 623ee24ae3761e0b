import { parseStrict } from "../../json/value.js";
import { pathText } from "../../schema/place.js";
import { issuesIn, type ValidatorIssue } from "../validator/validator-issues.js";
import { clip, MAX_ERROR_LENGTH, sanitize } from "./wording.js";

const ERROR_CLASS = /^\w{1,40}Error: /;
/** The AI SDK's own error for a bad call, which repeats its whole input. */
const SDK_ERROR = /^(?:Invalid input for tool|Model tried to call unavailable tool)/;
const OUR_ERROR = /^Invalid arguments for \S+\. Fix these/;
const VALIDATOR_SAYS = /Type validation failed[^\n]*\nError message: /;
const MAX_LINES_ADDED = 20;
const MAX_LINE_LENGTH = 1000;

/**
 * What the model should read in place of the error in a failed call's result, given the short error that was stored
 * with the call. It keeps what only the tool's validator knew. Nothing comes back for any other result.
 */
export function shortError(stored: string, result: string): string | undefined {
  const text = result.replace(ERROR_CLASS, "");
  // The hook wrote it later, with the validator to ask.
  if (OUR_ERROR.test(text)) return text;
  if (text.endsWith(stored)) return stored;
  if (!SDK_ERROR.test(text)) return undefined;
  const isNews = ({ message, isStock, options = [] }: ValidatorIssue): boolean =>
    isStock
      ? !options.every((option) => stored.includes(sanitize(JSON.stringify(option))))
      : !stored.includes(sanitize(message));
  const lines = issuesQuotedIn(text)
    .filter(isNews)
    .slice(0, MAX_LINES_ADDED)
    .map(({ path, message }) => clip(`- ${pathText(path) || "arguments"}: ${message}`, MAX_LINE_LENGTH));
  return sanitize([stored, ...new Set(lines)].join("\n"), MAX_ERROR_LENGTH);
}

function issuesQuotedIn(error: string): ValidatorIssue[] {
  const found = VALIDATOR_SAYS.exec(error);
  if (!found) return [];
  const message = error.slice(found.index + found[0].length).replace(ERROR_CLASS, "");
  const issues = issuesIn({ message, issues: parseStrict(message) });
  // Of a union's members, only what an author wrote is kept. The rest would steer the model to one of them.
  return issues.flatMap((issue) => [issue, ...(issue.branches?.flat().filter(({ isStock }) => !isStock) ?? [])]);
}
