import { createOllama as createOllamaSdk } from "ai-sdk-ollama";
import { createOllama } from "ollama-ai-provider-v2";
import { beforeEach, describe, expect, test } from "vitest";
import { rejectionIn } from "../../src/driver/rejections.js";
import { serverWords } from "../../src/request/server-words.js";
import { quietly } from "../gates/quiet.js";
import { chunk, converse, sse, WAYS } from "../support/server.js";

beforeEach(quietly);

const READ = { calls: [{ name: "read", input: '{"path":"a"}' }] };
const RAN = [["read", { path: "a" }]];
const DONE = { text: "Done." };
const ROUTER = "\n. Received Model Group=main\nAvailable Model Group Fallbacks=None";

const WRAPPINGS = Object.entries({
  "no gateway": (error) => ({ error }),
  "a flat body": (error) => ({ message: "Bad Request", responseBody: JSON.stringify(error) }),
  "an error that is a string": ({ message }) => ({ error: message }),
  "a list": (error) => JSON.stringify([{ error }]),
  "a cause": ({ message }) => new Error("Failed.", { cause: new Error(message) }),
  "a status": (error) => `400 ${JSON.stringify({ error })}`,
  OpenRouter: (error) => ({ error: { message: "Provider error", metadata: { raw: JSON.stringify({ error }) } } }),
  "OpenRouter in a stream": ({ message }) => ({
    error: { code: 502, message: `Upstream error from Acme: ${message}` },
  }),
  LiteLLM: (error) => `litellm.BadRequestError: AcmeException - ${JSON.stringify({ error })}${ROUTER}`,
  "LiteLLM in a stream": ({ message }) =>
    `litellm.MidStreamFallbackError: litellm.APIError: APIError: AcmeException - ${message}${ROUTER}`,
  "LiteLLM before OpenRouter": ({ message }) =>
    `litellm.APIError: OpenrouterException - ${JSON.stringify({ error: { message: `Upstream error from Acme: ${message}` } })}`,
});

describe.each(WRAPPINGS)("with %s", (_, wrap) => {
  test("the server's words come out as it said them", () => {
    const message = '"auto" tool choice requires a parser';
    expect(serverWords(wrap({ message }))).toContain(message);
  });

  test("every rejection is known", () => {
    const unknown = [
      "output_parse_failed",
      "Tool choice is none, but model called a tool",
      "Tool choice is required, but model did not call a tool",
      "failed to parse JSON: invalid character 'x'",
      "tool 'Read' not found",
      "mismatched arg_key and arg_value counts",
      "incomplete GLM tool call",
      "llama-server returned invalid tool call arguments",
      'unexpected tokens remaining in message header: Some("to=functions.read")',
      "Unexpected token 12 while expecting start token 200006",
      "Invalid diff: now finding less tool calls!",
      "parser_error",
      "Failed to generate tool_calls. Please adjust your prompt.",
      "Model produced invalid sequence as part of ToolUse.",
      "malformed_tool_use",
      "UNEXPECTED_TOOL_CALL",
    ].filter((message) => rejectionIn(wrap({ message }))?.of !== "call");
    expect(unknown).toEqual([]);
  });

  test("other errors are not", () => {
    const known = [
      "Please reduce the length of the messages.",
      "model 'qwen' not found",
      "Failed to parse tool call arguments as JSON: [json.exception.parse_error.101]",
    ].filter((message) => rejectionIn(wrap({ message })));
    expect(known).toEqual([]);
  });

  test("a quoted call comes out with nothing added", () => {
    const text = '<tool_call>{"name":"read"}</tool_call>';
    expect(rejectionIn(wrap({ message: `Failed to parse input at pos 0: ${text}` }))?.text).toBe(text);
  });
});

test.each([
  [{ type: "invalid_request_error" }, "", true],
  [{}, "Upstream error from Groq: ", true],
  [{}, "litellm.APIError: GroqException - ", true],
  [{ type: "server_error" }, "", false],
])("arguments that don't parse, with %j and %j, are a rejection: %s", (fields, prefix, expected) => {
  const message = `${prefix}Failed to parse tool call arguments as JSON`;
  expect(rejectionIn({ error: { ...fields, message } }) !== undefined).toBe(expected);
});

test("an error that holds itself is read once", () => {
  const error = { message: "Round." };
  expect(serverWords(Object.assign(error, { cause: error, data: error }))).toEqual(["Round."]);
});

describe.each(WAYS)("$via, $mode", (way) => {
  test("the reminder passes on the server's finding, and no value", async () => {
    const errors =
      "missing properties: 'path', 'SECRET', `/limit`: expected integer, but got string, `/SECRET`: expected null, but got string";
    const message = `Tool call validation failed: parameters for tool read did not match schema: errors: [${errors}]`;
    const { requests } = await converse(way, [() => Response.json({ error: { message } }, { status: 400 }), DONE]);
    const reminder = requests[1].messages.at(-1).content;
    expect(reminder).toContain('"path" was missing. "limit" must be of type integer.');
    expect(reminder).not.toContain("SECRET");
  });

  if (way.mode === "stream")
    test.each([
      ["nothing but reasoning", { reasoning: "I should read it." }, RAN],
      ["text", { reasoning: "Hm.", content: "It is" }, []],
    ])("a stream that ends with no reason after %s", async (_, delta, expected) => {
      const { ran } = await converse(way, [() => sse(chunk(delta), chunk({ content: "" })), READ, DONE]);
      expect(ran).toEqual(expected);
    });
});

describe.each([
  ["ai-sdk-ollama", ({ fetch }) => createOllamaSdk({ baseURL: "http://127.0.0.1", fetch })],
  ["ollama-ai-provider-v2", ({ fetch }) => createOllama({ baseURL: "http://127.0.0.1/api", fetch })],
])("through %s", (_, provider) => {
  const line = (message, more) => ({
    model: "m",
    created_at: "2025-01-01T00:00:00Z",
    message: { role: "assistant", content: "", ...message },
    done: false,
    ...more,
  });
  const lines = (...all) => new Response(all.map((one) => `${JSON.stringify(one)}\n`).join(""));
  const END = { done: true, done_reason: "stop", prompt_eval_count: 10, eval_count: 5 };
  const reply = (message) => (body) =>
    body.stream ? lines(line(message), line({}, END)) : Response.json(line(message, END));
  const later = [
    reply({ tool_calls: [{ function: { name: "read", arguments: { path: "a" } } }] }),
    reply({ content: "Done." }),
  ];
  const run = (mode, ...replies) => converse({ via: "middleware", mode }, replies, { provider });
  const inStream = (message, error) => () => lines(line(message), { error });

  test.each(["generate", "stream"])("an error response is asked about, in %s", async (mode) => {
    const rejected = () => Response.json({ error: "tool 'Read' not found" }, { status: 500 });
    expect(await run(mode, rejected, ...later)).toMatchObject({ ran: RAN, text: "Done.", error: undefined });
  });

  test("an error after reasoning is asked about", async () => {
    const rejected = inStream({ thinking: "I should read it." }, "XML syntax error on line 1");
    expect(await run("stream", rejected, ...later)).toMatchObject({ ran: RAN, text: "Done.", error: undefined });
  });

  test.each([
    ["a rejection that comes twice", { thinking: "Hm." }, "XML syntax error on line 1", 2],
    ["another error", { content: "It is" }, "out of memory", 1],
  ])("%s ends as it does without us", async (_title, message, said, count) => {
    const replies = [inStream(message, said)];
    const plain = await converse({ via: "middleware", mode: "stream" }, replies, {
      provider,
      options: { observe: true },
    });
    const { error, text, requests } = await run("stream", ...replies);
    expect([error?.message, text, requests.length]).toEqual([plain.error?.message, plain.text, count]);
  });
});
