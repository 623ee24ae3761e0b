import { expect, it } from "vitest";
import { paired, recurrence, wilson } from "../../bench/eval/stats.js";

it.each([
  [0, 10, 0, 0.2775],
  [5, 10, 0.2366, 0.7634],
  [10, 10, 0.7225, 1],
])("gives the Wilson interval of %i in %i", (count, of, low, high) => {
  expect(wilson({ count, of })).toEqual([expect.closeTo(low, 3), expect.closeTo(high, 3)]);
});

it("counts recurrence from the response after a fault's first repair", () => {
  const rule = { outcome: "repaired", rules: ["rule"] };
  const steps = [
    { calls: 1, repairs: [{ outcome: "declined", rules: ["rule"] }] },
    { calls: 2, repairs: [rule, rule] },
    { calls: 3, repairs: [rule, { outcome: "recovered", rules: [], grammar: "grammar" }] },
    { calls: 1, repairs: [] },
  ];
  expect(recurrence(steps)).toEqual([
    ["rule", { count: 1, of: 4 }],
    ["grammar", { count: 0, of: 1 }],
  ]);
});

it("counts the tasks that only one arm solved, with a sign test", () => {
  expect(paired([..."abcdefghiz"], [..."jz"])).toEqual({ won: 9, lost: 1, p: 22 / 1024 });
  expect(paired(["a"], ["a"])).toEqual({ won: 0, lost: 0, p: 1 });
});
