import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { z } from "zod";
import { mcpTools } from "./support/mcp-tools.js";
import { offer, renderedPrompt, WITH_LIBRARY } from "./support/offer.js";
import { PROMPTED_CALL, type RealServer, startLlamaCpp, startOllama } from "./support/servers.js";

const STRING = { type: "string" };
const object = (properties, more = {}) => ({ type: "object", properties, required: Object.keys(properties), ...more });
const nested = (field) => object({ options: object({ field }) });

const servers: Record<string, RealServer> = {};
beforeAll(async () => {
  servers["llama.cpp"] = await startLlamaCpp();
  servers.Ollama = await startOllama();
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

describe.each(WITH_LIBRARY)("through the %s", (setUp) => {
  test.each([
    ["llama.cpp", "a pattern with no anchors", nested({ ...STRING, pattern: "[a-z]+" }), /Pattern must start/],
    ["llama.cpp", "true as a schema", nested(true), /Unrecognized schema/],
    ["llama.cpp", "a reference to nothing", nested({ $ref: "#/$defs/Gone" }), /Error resolving ref/],
    ["Ollama", "true as a schema", object({ field: true }), /cannot unmarshal bool/],
    [
      "Ollama",
      "a field that calls itself required",
      object({ field: { ...object({}), required: true } }),
      /cannot unmarshal bool/,
    ],
  ])("%s takes %s", async (name, _, schema, refusal) => {
    expect((await offer(servers[name], "plain", schema)).refusal).toMatch(refusal);
    expect(await offer(servers[name], setUp, schema)).toMatchObject({ refusal: undefined, text: "Done." });
  });

  test("llama.cpp takes a pattern for GLM at the first try", async () => {
    const schema = nested({ ...STRING, pattern: "^[a-z]+$" });
    expect(await offer(servers["llama.cpp"], setUp, schema, "glm-4.7")).toMatchObject({
      adaptations: [],
      text: "Done.",
    });
  });

  test("an Ollama model with no tools calls one", async () => {
    const schema = object({ path: STRING });
    expect((await offer(servers.Ollama, "plain", schema, "no-tools")).refusal).toMatch("does not support tools");
    const seen = await offer(servers.Ollama, setUp, schema, "no-tools");
    expect(seen).toMatchObject({ ran: [PROMPTED_CALL.arguments], text: "", adaptations: ["prompted"] });
    expect(await renderedPrompt(servers.Ollama, seen.sent.at(-1))).toMatch(/read_file.*path/);
  });
});

test.each([
  [
    "a reference",
    object({ style: { $ref: "#/$defs/Style" } }, { $defs: { Style: object({ tone: STRING }) } }),
    /"style":\{[^}]*"tone"/,
  ],
  ["a constant", object({ kind: { const: "circle" } }), /circle/],
  ["a oneOf", object({ size: { oneOf: [object({ radius: STRING }), STRING] } }), /radius/],
  [
    "a union at the root",
    z.toJSONSchema(
      z.discriminatedUnion("kind", [
        z.object({ kind: z.literal("circle"), radius: z.number() }),
        z.object({ kind: z.literal("square"), side: z.number() }),
      ]),
    ),
    /circle.*square.*radius.*side/,
  ],
])("Ollama shows the model %s", async (_, schema, shown) => {
  const promptWith = async (setUp) =>
    renderedPrompt(servers.Ollama, (await offer(servers.Ollama, setUp, schema)).sent.at(-1));
  expect(await promptWith("plain")).not.toMatch(shown);
  expect(await promptWith("middleware")).toMatch(shown);
});

test("both take the tools of well-known MCP servers", async () => {
  const tools = await mcpTools();
  expect(tools.length).toBeGreaterThan(300);
  for (const [name, server] of Object.entries(servers)) {
    const refused = { plain: [] as string[], middleware: [] as string[] };
    for (const tool of tools) {
      for (const setUp of ["plain", "middleware"] as const) {
        const { refusal } = await offer(server, setUp, tool.inputSchema);
        if (refusal) refused[setUp].push(`${tool.server} ${tool.name}: ${refusal.slice(0, 200)}`);
      }
    }
    const [without, withLibrary] = [refused.plain, refused.middleware].map(({ length }) => tools.length - length);
    console.log(`${name} takes ${without} of ${tools.length} schemas without the library, and ${withLibrary} with it.`);
    expect.soft(refused.middleware).toEqual([]);
  }
});
