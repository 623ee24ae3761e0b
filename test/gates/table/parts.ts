// The calls that the rows are made of.
import type { Call, Finish } from "../scene.js";

export const RECOVER = { leakedCalls: "recover" } as const;

export const READ: Call = ["Read", { file_path: "a.txt" }];
export const READ_OTHER: Call = ["Read", { file_path: "b.txt" }];
export const WRITE: Call = ["Write", { file_path: "a.txt", content: "All of it." }];

/** A native call with nothing wrong. */
export const native = ([name, input]: Call): [string, string] => [name, JSON.stringify(input)];
/** A native call that is repaired to `WRITE`. */
export const FIXABLE = native(["Write", { path: "a.txt", content: "All of it." }]);

export const bare = ([name, input]: Call): string => JSON.stringify({ name, arguments: input });
export const printed = (call: Call): string => `<tool_call>${bare(call)}</tool_call>`;
export const LEAK = printed(WRITE);

export const EARLY_ENDS: Finish[] = ["length", "content-filter", "error"];
export const EVERY_FINISH: Finish[] = ["stop", "tool-calls", ...EARLY_ENDS, "unknown", "missing"];
