import { isDeepStrictEqual } from "node:util";
import { expect } from "vitest";
import { DEFAULT_LIMITS } from "../../src/base/limits.js";
import { SkippedCalls } from "../../src/cli/explain/skipped-calls.js";
import { createCallRepair, createScanner } from "../../src/core.js";
import { grammarSet } from "../../src/text/grammars/grammar-set.js";
import { HeldReply } from "../../src/text/held-reply.js";
import { offeredTools } from "../../src/text/offered-tools.js";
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
  const scanner = new Scanner(grammarSet(undefined), offeredTools(TOOLS), DEFAULT_LIMITS, {
    unmarked: unmarked ? "message" : undefined,
    explainer: explains ? SkippedCalls : undefined,
  });
  const shown = chunks.map((chunk) => scanner.push(chunk)).join("") + scanner.flush();
  if (hasNativeCall) scanner.sawNativeCall();
  const result = scanner.end();
  return { ...result, text: shown + result.text };
}

/** Scans the chunks as the default options do. `shown` goes out at once, and `held` waits for a second reply. */
export function scanAndHold(chunks, tools = TOOLS) {
  const reply = new HeldReply(DEFAULT_LIMITS.heldText, false);
  const scanner = new Scanner(grammarSet(undefined), offeredTools(tools), DEFAULT_LIMITS, {
    unmarked: "anywhere",
    reply,
  });
  for (const chunk of chunks) scanner.push(chunk);
  const { text: _, ...result } = scanner.end();
  return { ...result, shown: reply.take(), held: reply.textWithout([]) };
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
