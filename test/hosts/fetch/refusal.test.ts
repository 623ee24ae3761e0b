import { describe, expect, test } from "vitest";
import { z } from "zod";
import { scriptedFetch } from "../../../examples/support/scripted-server.js";
import { createRepairFetch } from "../../../src/hosts/fetch/index.js";
import { CHAT_URL } from "./support.js";

async function replyTo(schema, input, stream) {
  const { fetch } = scriptedFetch([{ calls: [{ name: "clean_up", input }] }]);
  const tools = [{ type: "function", function: { name: "clean_up", parameters: z.toJSONSchema(schema) } }];
  const body = JSON.stringify({ model: "m", messages: [{ role: "user", content: "Go." }], tools, stream });
  return (await createRepairFetch({ fetch })(CHAT_URL, { method: "POST", body })).text();
}

describe.each([false, true])("unreadable arguments, stream: %s", (stream) => {
  const CUT_OFF = '{"folder": "/tmp/bu';

  test("lose their tool's name if it would run with none, since some clients read them as {}", async () => {
    const reply = await replyTo(z.object({ folder: z.string().optional() }), CUT_OFF, stream);
    expect(reply).toContain('"name":"refused_');
    expect(reply).not.toContain('"name":"clean_up"');
  });

  test("go on as they came if the tool has a required field", async () => {
    const reply = await replyTo(z.object({ folder: z.string() }), CUT_OFF, stream);
    expect(reply).toContain('"name":"clean_up"');
    expect(reply).not.toContain("Refused");
  });
});
