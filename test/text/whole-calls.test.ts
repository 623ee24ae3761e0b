import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../src/base/limits.js";
import { grammarSet } from "../../src/text/grammars/grammar-set.js";
import { offeredTools } from "../../src/text/offered-tools.js";
import { Scanner } from "../../src/text/scanner/scanner.js";
import { scan, scanEveryWay } from "../support/scan.js";
import { TOOLS } from "../support/schemas.js";

const ARGS = '{"path": "/a", "limit": 20}';
const A = [["read", { path: "/a", limit: 20 }]];

test("an abort straight after a call doesn't give its closer back", () => {
  const scanner = new Scanner(grammarSet(undefined), offeredTools(TOOLS), DEFAULT_LIMITS);
  const shown = scanner.push(`Reading.<tool_call>{"name": "read", "arguments": ${ARGS}}\n</tool_call>`);
  expect(shown + scanner.abort()).toBe("Reading.");
});

test("a call that is written again as JSON is given up if a comment limits it, and rereads its paths", () => {
  expect(scan(["<function_calls>bash(command='rm a' # only if old\n)</function_calls>"]).calls).toEqual([]);
  const paths = String.raw`<function_calls>edit(path="C:\work\a", edits=[{"oldText": "a", "newText": "b"}])`;
  expect(scan([paths]).calls[0][1].path).toBe(String.raw`C:\work\a`);
});

// Only the end of the text shows that some of these are whole. Servers quote such text when they reject a call.
test.each([
  `{"name": "read", "arguments": ${ARGS}}`,
  `{"name": "read", "arguments": ${ARGS}`,
  `{"type": "function", "function": {"name": "read", "parameters": ${ARGS}}`,
  `<function=read>${ARGS}</function>`,
  `<function=read=${ARGS}</function>\n`,
  `read${ARGS}</function>`,
  `<tool-use>{"tool_calls": [{"type": "function", "function": {"name": "read", "arguments": ${ARGS}}}]}</tool-use>`,
  '<｜DSML｜invoke name="read"><｜DSML｜parameter name="path">/a</parameter><｜DSML｜parameter name="limit">20</parameter></invoke>',
  "print(default_api.read(path='/a', limit=20))\n",
])("%j is nothing but a whole call, and none when it is cut off in its arguments", (text) => {
  expect(scanEveryWay(text)).toMatchObject({ text: "", calls: A });
  for (let at = 0; at <= text.indexOf("20") + 2; at++) expect(scan([text.slice(0, at)]).found).toEqual([]);
});
