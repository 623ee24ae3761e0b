// Node 20.19.5, 22.17.1 and 24.4.1 cancel a response's body when a clone of it is collected.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRepairFetch } from "ai-sdk-tool-repair/fetch";

const REQUEST = JSON.stringify({
  model: "small-model",
  messages: [{ role: "user", content: "Go." }],
  tools: [{ type: "function", function: { name: "read_file", parameters: { type: "object" } } }],
});
const REPLY = JSON.stringify({
  choices: [{ index: 0, message: { role: "assistant", content: "Nothing to read." }, finish_reason: "stop" }],
});

setFlagsFromString("--expose-gc");
const gc: () => void = runInNewContext("gc");

/** Finalizers run in a later task than the collection. */
async function collectGarbage(): Promise<void> {
  for (let round = 0; round < 3; round++) {
    await setTimeout(20);
    gc();
  }
  await setTimeout(20);
}

test("a slow whole body survives garbage collections behind the wrapper", async (context) => {
  const server = createServer(async (_, outgoing) => {
    outgoing.writeHead(200, { "content-type": "application/json" }).write(REPLY.slice(0, 20));
    await collectGarbage();
    outgoing.end(REPLY.slice(20));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());

  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/chat/completions`;
  const response = await createRepairFetch()(url, { method: "POST", body: REQUEST });
  await collectGarbage();
  assert.equal(await response.text(), REPLY);
});
