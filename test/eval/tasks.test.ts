import { describe, expect, it } from "vitest";
import { factsOf, isSolved, replaySolution } from "../../bench/eval/check.js";
import { needsTool } from "../../bench/eval/task.js";
import { HALVES, TASKS } from "../../bench/eval/tasks/index.js";

describe("evaluation tasks", () => {
  it("has at least 60, each with its own id", () => {
    expect(TASKS.length).toBeGreaterThanOrEqual(60);
    expect(new Set(TASKS.map((task) => task.id)).size).toBe(TASKS.length);
  });

  it.each(TASKS.filter(needsTool))(
    "$id is solved by its solution, not by doing nothing or by one call of it",
    async (task) => {
      const solved = (await replaySolution(task)).map((state) => isSolved(task, state));
      expect(solved.slice(0, 2)).toEqual([false, false]);
      expect(solved.at(-1)).toBe(true);
    },
  );

  it("ignores list order and a final newline, but not line order", () => {
    expect(factsOf({ list: [1, 2], text: "a\nb\n" })).toEqual(factsOf({ list: [2, 1], text: "a\nb" }));
    expect(factsOf({ text: "a\nb" })).not.toEqual(factsOf({ text: "b\na" }));
  });
});

it("splits the tasks into two halves that share none", () => {
  const { tuning = [], published = [] } = HALVES;
  expect(tuning).toHaveLength(published.length);
  expect(published.filter((task) => !needsTool(task))).toHaveLength(10);
  expect(new Set([...tuning, ...published])).toEqual(new Set(TASKS));
});
