import { expect, test } from "@jest/globals";
import { repairAndRecover } from "../with-sdk/smoke.js";
import { ENTRIES } from "./entries.js";

test("every entry loads", () => {
  expect(new Set(ENTRIES.map((entry) => typeof entry))).toEqual(new Set(["function"]));
});

test("calls are repaired and recovered inside Jest's sandbox", async () => {
  expect(await repairAndRecover()).toBe("generate and stream");
});
