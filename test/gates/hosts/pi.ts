import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import extension from "../../../src/hosts/pi/index.js";
import { finishesIn, finishOf, type Host, modelOf, parsed, pieces, type Reply, SEES_ALL } from "../scene.js";
import { TOOLS } from "../tools.js";

const FINISHES = { stop: "stop", "tool-calls": "toolUse", length: "length", error: "error", missing: "aborted" };

/** Starts the extension with these settings, and returns a function that sends it an event. */
function load(options: object) {
  const folder = mkdtempSync(join(tmpdir(), "pi-"));
  const handlers = new Map();
  try {
    vi.stubEnv("PI_CODING_AGENT_DIR", folder);
    writeFileSync(join(folder, "tool-repair.json"), JSON.stringify({ version: 1, strict: false, ...options }));
    extension({
      on: (name, handler) => handlers.set(name, handler),
      getAllTools: () => TOOLS,
      getActiveTools: () => TOOLS.map(({ name }) => name),
      appendEntry() {},
      registerCommand() {},
      registerEntryRenderer() {},
    });
  } finally {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  }
  const context = { hasUI: true, model: { id: "m" }, sessionManager: { getEntries: () => [] }, ui: { notify() {} } };
  return async (name: string, event: object = {}) => handlers.get(name)?.(event, context);
}

async function respond(emit: ReturnType<typeof load>, reply: Reply) {
  const content: object[] = [];
  if (reply.reasoning) content.push({ type: "thinking", thinking: reply.reasoning });
  if (reply.text) content.push({ type: "text", text: reply.text });
  for (const [name, input] of reply.calls ?? []) {
    const contentIndex = content.length;
    const update = (event: object) => emit("message_update", { assistantMessageEvent: { contentIndex, ...event } });
    const value = parsed(input || "{}");
    const failure = value ? {} : { argumentsError: `They are not valid JSON.\n\nReceived arguments:\n${input}` };
    const toolCall = { type: "toolCall", id: `call_${contentIndex}`, name, arguments: value ?? {}, ...failure };
    await update({ type: "toolcall_start" });
    for (const delta of pieces(input)) await update({ type: "toolcall_delta", delta });
    await update({ type: "toolcall_end", toolCall });
    content.push(toolCall);
  }
  const message = { role: "assistant", model: "m", content, stopReason: FINISHES[finishOf(reply)] };
  return (await emit("message_end", { message }))?.message ?? message;
}

export const pi: Host = {
  name: "pi",
  can: [...SEES_ALL, ...finishesIn(FINISHES)],
  isSilent: true,
  takes: (options) => !options.rules,
  async play(scene) {
    const emit = load(scene.options ?? {});
    const model = modelOf(scene);
    await emit("agent_start");
    let message;
    do {
      await emit("context_with_system", { messages: [{ role: "user", content: "Go on." }] });
      message = await respond(emit, model.reply());
    } while ((await emit("turn_end", { entries: [], messageEntryId: "id" }))?.continue);
    const hasFailed = ["length", "error", "aborted"].includes(message.stopReason);
    const calls = message.content.filter((block) => block.type === "toolCall" && !block.argumentsError && !hasFailed);
    return {
      calls: calls.map((block) => [block.name, block.arguments]),
      text: message.content.map((block) => block.text ?? "").join(""),
      requests: model.requests,
    };
  },
};
