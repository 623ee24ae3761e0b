import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { matcherFor } from "../../src/schema/matcher.js";
import { regexTokens, testPattern } from "../../src/schema/pattern.js";

const { expression } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("a", "b", ".", "[ab]", "[^a]", "\\w", "\\s", "😀", "\\p{L}", "-"),
    fc.tuple(fc.constantFrom("(", "(?:"), tie("expression")).map(([open, inner]) => `${open}${inner})`),
  ),
  term: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(tie("atom"), fc.constantFrom("", "", "*", "+", "?", "{2}", "{0,2}", "{1,}", "*?")).map((p) => p.join("")),
    tie("atom"),
    fc.constantFrom("^", "$", "\\b"),
    fc.tuple(fc.constantFrom("(?=", "(?!"), tie("atom")).map(([open, inner]) => `${open}${inner})`),
  ),
  expression: fc
    .array(fc.array(tie("term"), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
    .map((sequences) => sequences.map((terms) => terms.join("")).join("|")),
}));

test("the linear matcher agrees with the built-in engine", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "-", " ", "\n", "😀"), maxLength: 6 });
  const agrees = fc.property(expression, text, (inner, sent) => {
    const source = `^(?:${inner})$`;
    expect(matcherFor(regexTokens(source), "u")(sent)).toBe(new RegExp(source, "u").test(sent));
  });
  fc.assert(agrees, { numRuns: 2000 });
});

const patternOf = (schema) => z.toJSONSchema(schema).pattern;
test.each([
  ["^[a-z]+(-[a-z]+)*$", "a-long-and-quite-ordinary-page-name", "../../../../../../private/key"],
  ["^(\\w+\\s?)*$", "word ".repeat(2000), `${"a".repeat(5000)}!`],
  ["(a+)+b", `x${"a".repeat(5000)}bx`, "a".repeat(5000)],
  ["^(?=.*\\d)(?!.*\\s)(\\w+/?)+$", `${"dir/".repeat(500)}1`, "dir/".repeat(500)],
  ["^([\\w\\-\\_]+\\.)+md$", `${"a-b.".repeat(50)}md`, `${"a-b.".repeat(50)}js`],
  [patternOf(z.email()), "some.long.name+tag@mail.department.example.com", "some.long.name+tag@@mail.example.com"],
  [patternOf(z.hostname()), "a-long-name.eu-west-1.compute.example.com", "a-long-name..eu-west-1.compute.example.com"],
  [patternOf(z.iso.datetime()), "2030-01-31T09:30:00.123456Z", "2030-01-31T09:30:00.123456Q"],
  [patternOf(z.iso.duration()), "P1Y2M10DT2H30M15.123456S", "P1Y2M10DT2H30M15.123456X"],
])("%s is checked on long text", (pattern, good, bad) => {
  expect([testPattern(pattern, good, {}), testPattern(pattern, bad, {})]).toEqual([true, false]);
});

test.each([
  ["(?P<name>a)", "a"],
  ["^(a+)+\\1$", "a".repeat(50)],
  ["^(a+)+(?<!b)$", "a".repeat(50)],
  ["^((a{1,200}){1,200})+$", "a".repeat(50)],
  ["^((?=(a+)+$)a)+$", "a".repeat(5000)],
])("%s can't be checked, and says so", (pattern, text) => {
  expect(testPattern(pattern, text, {})).toBeUndefined();
});
