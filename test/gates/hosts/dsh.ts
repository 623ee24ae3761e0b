import { parsePartialJson } from "ai";
import { apply } from "../../../src/hosts/dsh/index.js";
import { type Call, finishesIn, finishOf, type Host, modelOf, parsed, pieces, type Reply, SEES_ALL } from "../scene.js";
import { TOOLS } from "../tools.js";

const FINISHES = {
  stop: { kind: "stop" },
  "tool-calls": { kind: "tool-calls" },
  length: { kind: "max-tokens" },
  error: { kind: "error", failure: { code: "SERVER", message: "The server is overloaded." } },
  unknown: { kind: "halted" },
  missing: undefined,
};
const REQUEST = { model: "m", sessionId: "s", tools: TOOLS, messages: [] };

async function* chunksOf(reply: Reply) {
  const blocks: object[] = [];
  for (const type of ["reasoning", "text"] as const) {
    if (!reply[type]) continue;
    const index = blocks.push({ type, text: reply[type] }) - 1;
    yield { type: "block-start", index, blockType: type };
    for (const text of pieces(reply[type])) yield { type: `${type}-delta`, index, text };
  }
  for (const [name, input] of reply.calls ?? []) {
    const id = `call_${blocks.length}`;
    // One of the harness's routes completes cut-off arguments.
    const { value = {} } = await parsePartialJson(input);
    const index = blocks.push({ type: "tool-call", id, name, arguments: input && JSON.stringify(value) }) - 1;
    yield { type: "block-start", index, blockType: "tool-call" };
    for (const argumentsDelta of ["", ...pieces(input)])
      yield { type: "tool-call-delta", index, id, name, argumentsDelta };
  }
  for (const [index, block] of blocks.entries()) yield { type: "block-end", index, block };
  const reason = FINISHES[finishOf(reply)];
  if (reason) yield { type: "finish", reason };
}

export const dsh: Host = {
  name: "DeepSeek Harness",
  can: [...SEES_ALL, ...finishesIn(FINISHES)],
  async play(scene) {
    const on = {};
    apply({ on: (name, listener) => Object.assign(on, { [name]: listener }) }, scene.options);
    const model = modelOf(scene);
    let chunks, failure;
    do {
      chunks = [];
      for await (const chunk of on["llm/stream"](REQUEST, () => chunksOf(model.reply()))) chunks.push(chunk);
      failure = chunks.at(-1)?.reason?.failure;
    } while (failure?.code === "EMPTY_RESPONSE");

    const calls: Call[] = [];
    for (const { block } of failure ? [] : chunks) {
      if (block?.type !== "tool-call") continue;
      const execution = { callId: block.id, agent: { session: { id: REQUEST.sessionId } } };
      const { kind } = await on["tools/pre-execute"](execution, async () => ({ kind: "allow" }));
      // The harness gives an MCP tool `{}` for arguments that it can't read.
      if (kind === "allow") calls.push([block.name, parsed(block.arguments) ?? {}]);
    }
    const text = chunks.map((chunk) => (chunk.type === "text-delta" ? chunk.text : "")).join("");
    return { calls, text, requests: model.requests };
  },
};
