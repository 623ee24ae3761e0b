import { readFileSync } from "node:fs";
import { expect } from "vitest";
// `main` loads it on demand, which would count against the time of the first test.
import "../../src/cli/commands/replay.js";
import { run, scratch, TOOLS } from "./support.js";

export const tools = JSON.parse(readFileSync(TOOLS, "utf8"));
export const schema = tools[0].function.parameters;
export const [CLEAN, FAULTY, HOPELESS] = [{ path: "a" }, { path: "b", limit: "5" }, { limit: 5 }];
export const LEAK = '<tool_call>{"name":"read_file","arguments":{"path":"c"}}</tool_call>';

export const jsonl = (records) => `${records.map((record) => JSON.stringify(record)).join("\n")}\n`;
export const user = (content = "Go.") => ({ role: "user", content });
export const result = (id, content = "ok") => ({ role: "tool", tool_call_id: id, content });
export const request = (messages, more = {}) => ({ model: "m", messages, tools, ...more });

export function called(id, input, name = "read_file") {
  const text = typeof input === "string" ? input : JSON.stringify(input);
  const call = { id, type: "function", function: { name, arguments: text } };
  return { role: "assistant", content: null, tool_calls: [call] };
}

export function completion(message, id = "r1", reason = message.tool_calls ? "tool_calls" : "stop") {
  return { id, choices: [{ message, finish_reason: reason }] };
}

export function replaying() {
  const { file, folder } = scratch();
  const report = async (content, ...flags) => {
    const { code, out, err } = await run(
      "replay",
      "--json",
      file(Array.isArray(content) ? jsonl(content) : content),
      ...flags,
    );
    expect([code, out === "" && err]).toEqual([0, false]);
    return JSON.parse(out);
  };
  /** The outcomes that occurred, with `unchecked` and `bad` for what had none. */
  const counts = async (content, ...flags) => {
    const { summary, unchecked, badLines } = await report(content, ...flags);
    const { calls: _, repairRate, unrepairedRate, ...outcomes } = summary?.total ?? {};
    const all = { ...outcomes, unchecked: unchecked.reduce((sum, { calls }) => sum + calls, 0), bad: badLines.count };
    return Object.fromEntries(Object.entries(all).filter(([, count]) => count !== 0));
  };
  return { file, folder, report, counts };
}
