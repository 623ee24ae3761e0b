import { expect, test } from "vitest";
import { JsonTracker } from "../../src/json/tracker.js";

test.each([
  ['{"a":[1,{', { depth: 3, isInString: false, endsObject: false }],
  ['{"a":"}', { depth: 1, isInString: true, endsObject: false }],
  ['{"a":"\\"}', { depth: 1, isInString: true, endsObject: false }],
  ['{"a":"\\\\"} \n', { depth: 0, isInString: false, endsObject: true }],
  ['{"a":1} x', { depth: 0, isInString: false, endsObject: false }],
  ["}{it's", { depth: 1, isInString: false, endsObject: false }],
])("follows %s, split anywhere", (text, expected) => {
  for (let at = 0; at <= text.length; at++) {
    const { depth, isInString, endsObject } = new JsonTracker().push(text.slice(0, at)).push(text.slice(at));
    expect({ depth, isInString, endsObject }).toEqual(expected);
  }
});

test("stops where the value closes", () => {
  expect(new JsonTracker().pushUntilClosed('x{"a":"}"} and more', 1)).toBe(10);
});

test("can ignore lists, and take other quotation marks", () => {
  expect(new JsonTracker({ ignoresLists: true }).push('{"a":[1}').endsObject).toBe(true);
  expect(new JsonTracker({ opensString: () => true }).push("{'a}").isInString).toBe(true);
});
