import { describe, expect, test } from "vitest";
import { GRAMMAR_IDS } from "../../src/text/grammars/grammar-check.js";
import { scan, scanEveryWay } from "../support/scan.js";
import { MARKED, READ, UNMARKED } from "./cases/calls.js";

function expectNoPartialCall(text, calls) {
  for (let at = 0; at < text.length; at++) {
    const found = scan([text.slice(0, at)]).calls;
    if (found.length > 0) expect(found, text.slice(0, at)).toEqual(calls.slice(0, found.length));
  }
}

const rows = (cases = []) => cases.map((row) => (typeof row === "string" ? [row, [READ]] : [row[0], row.slice(1)]));

describe.each(GRAMMAR_IDS)("%s", (id) => {
  test("has cases", () => expect(MARKED[id] ?? UNMARKED[id] ?? [], "samples in cases/calls.ts").not.toHaveLength(0));

  test.each(rows(MARKED[id]))("reads %j", (text, calls) => {
    const result = scanEveryWay(text);
    expect(result).toMatchObject({ text: "", calls, unmarked: undefined });
    expect(result.found[0].grammar).toBe(id);
    const inProse = `Before.\n\n${text}\n\nAfter.`;
    const found = result.found.map(({ toolName, input }) => ({ toolName, input }));
    for (const chunks of [[inProse], inProse.split("")])
      expect(scan(chunks)).toMatchObject({ text: "Before.\n\n\n\nAfter.", found });
    expect(scan([`Before.\n\n${text}`]).calls).toEqual(calls);
    const fenced = `~~~~\n${text}\n~~~~`;
    expect(scan([fenced])).toMatchObject({ text: fenced, calls: [] });
    expectNoPartialCall(text, calls);
  });

  test.each(rows(UNMARKED[id]))("reads %j as a whole message only", (text, calls) => {
    const result = scanEveryWay(text);
    expect(result).toMatchObject({ text: "", calls, unmarked: text });
    expect(result.found[0].grammar).toBe(id);
    expect(scan([`<think>Hm.</think>\n${text.trim()}`]).calls).toEqual(calls);
    expect(scan([`Send\n${text}`]).found.filter((call) => call.grammar === id)).toEqual([]);
    expect(scan([`${text}\nand wait.`])).toMatchObject({ text: `${text}\nand wait.`, calls: [] });
    expectNoPartialCall(text, calls);
  });
});

test("calls are still found once a flood of different tags has filled the index of openers", () => {
  const tags = Array.from({ length: 3000 }, (_, at) => `<${at.toString(36)}abcdef>`).join(" ");
  const calls = GRAMMAR_IDS.flatMap((id) => rows(MARKED[id]).slice(0, 1));
  const text = [tags, ...calls.map(([markup]) => markup)].join("\n\nNext.\n\n");
  // Naming the grammars gives this scanner an index of its own.
  expect(scan([text], { grammars: GRAMMAR_IDS }).found).toHaveLength(calls.flatMap(([, found]) => found).length);
});
