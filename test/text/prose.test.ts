import { describe, expect, test } from "vitest";
import { scan, scanEveryWay, scanInFull } from "../support/scan.js";
import {
  CALL,
  DEBRIS,
  DEBRIS_BESIDE_A_CALL,
  DOUBTFUL,
  HARMLESS_BEFORE,
  LEAD_INS,
  RESULTS,
  THOUGHTS,
  UNTOUCHED,
} from "./cases/prose.js";

const A = ["read", { path: "/a" }];
const OTHER = '<tool_call>{"name": "bash", "arguments": {"command": "rm a"}}</tool_call>';
const besideCall = (chunks) => scanInFull(chunks, { hasNativeCall: true });

test.each(UNTOUCHED)("leaves %j", (text) => {
  expect(scanEveryWay(text)).toMatchObject({ text, found: [] });
});

test.each(HARMLESS_BEFORE)("finds a call after %j", (before) => {
  expect(scanEveryWay(before + CALL)).toMatchObject({ text: before, calls: [A] });
});

test.each(DOUBTFUL)("doubts %j", (text) => {
  expect(scanEveryWay(text).found).toMatchObject([{ doubtful: true }]);
});

describe.each(THOUGHTS)("between %j and %j", (open, close) => {
  test("a draft stays in the text, and the call after the thought is found", () => {
    for (const before of ["", "Let me see.\n"]) {
      const thought = `${before}${open}Maybe\n\n${OTHER} but no.${close}`;
      expect(scanEveryWay(thought + CALL)).toMatchObject({ text: thought, calls: [A] });
      expect(scan([`${thought}No.`]).found).toEqual([]);
    }
  });

  test("the closer alone makes a draft of the call before it", () => {
    for (const gap of ["", "\n", " but no.\n"]) {
      expect(scan([`Maybe ${OTHER}${gap}${close}\n\n${CALL}`]).calls).toEqual([A]);
      expect(scan([`Maybe ${OTHER}${gap}${close}No.`]).calls).toEqual([]);
    }
  });

  test("a call before the thought stands", () => {
    expect(scan([`${CALL}\n${open}Maybe ${OTHER}${close}Done.`]).calls).toEqual([A]);
  });
});

test("a call that ends both the thought and the response stands, unless a native call follows", () => {
  const text = `Maybe ${OTHER} no. Rather ${CALL}\n</think>\n`;
  expect(scanEveryWay(text).calls).toEqual([A]);
  expect(besideCall([text]).calls.map(({ doubt }) => doubt)).toEqual(["aside", "aside"]);
});

test("a call with no marker counts after a thought whose opener was in the prompt", () => {
  const text = 'I need it.</think>\n{"name": "read", "arguments": {"path": "/a"}}';
  expect(scanEveryWay(text)).toMatchObject({ text: "I need it.</think>", calls: [A] });
});

test.each(RESULTS)("a call after the made-up result %j is doubted, and the one before is not", (result) => {
  expect(scanEveryWay(`${CALL}\n${result}\n${CALL}`)).toMatchObject({ calls: [A], found: { length: 2 } });
  expect(scan([`${CALL.replace("read", "erase")}\n${result}\n${CALL}`]).calls).toEqual([]);
});

test.each(LEAD_INS)("a call that reads stands after %j, and one that writes does not", (text) => {
  expect(scan([`${CALL}\n${text}\n${CALL}`]).calls).toEqual([A, A]);
  expect(scan([`${CALL}\n${text}\n${OTHER}`]).calls).toEqual([A]);
});

test.each(DEBRIS)("removes the debris in %j", (text, left) => {
  expect(scanEveryWay(text)).toMatchObject({ text: left, found: [], debris: expect.any(String) });
});

test.each(DEBRIS_BESIDE_A_CALL)("removes %j only beside a native call", (text, left) => {
  expect(scanEveryWay(text, besideCall)).toMatchObject({ text: left, debris: expect.any(String) });
  expect(scanEveryWay(text, scanInFull)).toMatchObject({ text, debris: undefined });
  const answer = `${text}\nis what the log shows.`;
  expect(besideCall([answer])).toMatchObject({ text: answer, debris: undefined });
});

test.each(["Done", "Done?", "Done, if you agree.", 'Done\n{"name": "read", "arguments": {"path": "/b"}}'])(
  "bare JSON stays text when %j follows it",
  (rest) => {
    const text = `{"name": "read", "arguments": {"path": "/a"}}\n${rest}`;
    expect(scanEveryWay(text)).toMatchObject({ text, calls: [] });
  },
);
