import type { Repair, RuleClass } from "./values/rule.js";

interface CallRuleText {
  readonly class: RuleClass;
  /** What was sent and what ran. */
  readonly sent: string;
  readonly advice: string;
}

const STRICT_JSON = "Send strict JSON.";
const ONE_CALL_EACH = "Make each call separately.";
const BACKSLASH = "Write a backslash as \\\\.";

const keeps = (sent: string, advice: string = STRICT_JSON): CallRuleText => ({ class: "keeps", sent, advice });
const infers = (sent: string, advice: string): CallRuleText => ({ class: "infers", sent, advice });

/** The repairs made to a call's name and text, before its values are walked. */
export const CALL_RULES = {
  "tool-name": keeps("another name", "Use the tool's exact name."),
  "arguments-in-name": keeps(
    "arguments inside the tool's name, ran with them as arguments",
    "Keep the name to itself.",
  ),
  "custom-tool": keeps("the tool's text under a key, ran with that text", "Call this tool as it was offered."),
  "parallel-wrapper": keeps("calls inside multi_tool_use.parallel, ran each by itself", ONE_CALL_EACH),
  "several-objects": infers("several objects as one call, ran each as a call", ONE_CALL_EACH),
  "repeated-object": keeps("a repeated or empty object beside the arguments, ran once", "Send one object."),
  "trailing-comma": keeps("a trailing comma, ran without it"),
  "missing-comma": keeps("members with no comma between them, ran with it added"),
  comment: infers("a comment, ran without it", "Send strict JSON, with no comments."),
  quotes: keeps("keys or strings without double quotes, ran as if they had them", "Send one object, in strict JSON."),
  "python-literal": keeps("True, False or None, ran with true, false or null"),
  "control-character": keeps(
    "a raw line break or tab in a string, ran with it kept",
    "Write \\n and \\t in JSON strings.",
  ),
  "escaped-space": keeps("\\n or \\t outside a string, ran with it as white space"),
  "invalid-escape": keeps("an invalid escape, ran with its backslash kept", BACKSLASH),
  "windows-path": keeps("a path with single backslashes, ran with them kept", BACKSLASH),
  "extra-brace": keeps("surplus braces, ran without them"),
  "missing-brace": keeps("an object without its last brace, ran with it closed"),
  "surrounding-text": keeps("text round the JSON object, ran with the object alone", "Send nothing but the object."),
  "escaped-quotes": keeps("JSON with its quotes escaped, ran with it unescaped"),
  "no-arguments": keeps("no arguments, ran with {}", "Send {} when there are no arguments."),
} as const;

export type CallRule = keyof typeof CALL_RULES;

/** `differs` is for a fix that has its own words, or that loses more than its rule's class says. */
export function callRepair(rule: CallRule, differs?: Partial<CallRuleText>): Repair {
  const usual = CALL_RULES[rule];
  return {
    rule,
    advice: usual.advice,
    class: differs?.class ?? usual.class,
    change: `sent ${differs?.sent ?? usual.sent}`,
  };
}
