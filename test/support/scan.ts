import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { DEFAULT_LIMITS } from "../../src/base/limits.js";
import { createCallRepair, createScanner } from "../../src/core.js";
import { offeredTools } from "../../src/text/create-scanner.js";
import { grammarSet } from "../../src/text/grammars/grammar-set.js";
import { Scanner } from "../../src/text/scanner/scanner.js";
import { TOOLS } from "./schemas.js";

const repair = createCallRepair();

/** Scans the chunks as one message. Calls are `[name, input]`, after the repair that every recovered call gets. */
export function scan(chunks, options = {}) {
  const { tools = TOOLS } = options;
  const scanner = createScanner({ tools, ...options });
  const shown = chunks.map((chunk) => scanner.push(chunk)).join("");
  const { text, calls, ...rest } = scanner.end();
  const sure = calls.filter((call) => !call.doubtful);
  const parse = (call) => {
    const verdict = repair(call, { tools });
    return verdict.outcome === "repaired" || verdict.outcome === "clean"
      ? JSON.parse(verdict.calls[0].input)
      : call.input;
  };
  return { ...rest, text: shown + text, calls: sure.map((call) => [call.toolName, parse(call)]), found: calls };
}

/** Scans the chunks as the pipeline does, with all that the public scanner leaves out of its result. */
export function scanInFull(chunks, { unmarked = true, explains = false, hasNativeCall = false } = {}) {
  const scanner = new Scanner(grammarSet(undefined), offeredTools(TOOLS), DEFAULT_LIMITS, unmarked, explains);
  const shown = chunks.map((chunk) => scanner.push(chunk)).join("") + scanner.flush();
  if (hasNativeCall) scanner.sawNativeCall();
  const result = scanner.end();
  return { ...result, text: shown + result.text };
}

/** The result for the whole text, once every way of splitting it has given the same. */
export function scanEveryWay(text, read = scan) {
  const whole = read([text]);
  const different = splits(text).find((chunks) => !isDeepStrictEqual(read(chunks), whole));
  if (different) expect(read(different), JSON.stringify(different)).toEqual(whole);
  return whole;
}

/** The text in one chunk per UTF-16 unit, and in two chunks at every place. */
function splits(text) {
  return [text.split(""), ...Array.from({ length: text.length }, (_, at) => [text.slice(0, at), text.slice(at)])];
}
