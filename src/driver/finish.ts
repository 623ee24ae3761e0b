/** How a response ended. `cut` is a token limit, a filter, an error, a reason that we don't know, or no end at all. */
export type Finish = "stop" | "tool-calls" | "cut";

// In lower case, with nothing but their letters.
const NORMAL_STOPS = new Set([
  "stop",
  "eos",
  "eostoken",
  "endturn",
  "endofturn",
  "stopsequence",
  "complete",
  "completed",
]);
const CALL_STOPS = new Set(["toolcalls", "toolcall", "tooluse", "functioncall"]);

export function finishOf(reason: string): Finish {
  const name = reason.toLowerCase().replace(/[^a-z]/g, "");
  if (NORMAL_STOPS.has(name)) return "stop";
  return CALL_STOPS.has(name) ? "tool-calls" : "cut";
}

/** For a host that has put its own, milder name on a server's reason. */
export function isKnownCut(reason: string): boolean {
  return /length|truncated|incomplete|max_?(?:output_?)?tokens/i.test(reason);
}
