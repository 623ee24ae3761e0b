// What `replay` and `explain` say of each case, against what the real SDK does with the middleware.
import { readdirSync, readFileSync } from "node:fs";
import { jsonSchema } from "ai";
import Ajv from "ajv";
import { describe, expect, test } from "vitest";
import { DONE, runAgent } from "../support/agent.js";
import { replaying, user } from "./replay-support.js";
import { inRepository, run } from "./support.js";

const { file, report } = replaying();
const CASES = readdirSync(inRepository("test/cases"))
  .filter((name) => name.endsWith(".jsonl"))
  .flatMap((name) =>
    readFileSync(inRepository(`test/cases/${name}`), "utf8")
      .trim()
      .split("\n"),
  )
  .map((line) => JSON.parse(line));
const CALL_KINDS = ["clean", "repaired", "recovered", "declined", "refused", "stripped"];
const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false, logger: false });

function replyOf({ content, finishReason }) {
  const of = (type) => content.filter((part) => part.type === type);
  const textOf = (type) => of(type).reduce((all, { text }) => all + text, "") || undefined;
  const calls = of("tool-call").map(({ toolName, input }) => ({ name: toolName, input }));
  return { text: textOf("text"), reasoning: textOf("reasoning"), calls, finish: finishReason.replace("-", "_") };
}

/** One step of the real thing. Its tools take what their JSON Schemas take, as a validator that isn't ours reads them. */
async function deployed({ model: modelId, tools }, reply, options) {
  const schemas = Object.fromEntries(tools.map(({ name, inputSchema }) => [name, jsonSchema(inputSchema)]));
  const settings = { modelId, schemas, options: { ...options, reportClean: true }, stopWhen: () => true };
  const { ran, events, requests } = await runAgent("generate", [reply, DONE], settings);
  const takes = ([name, input]) => ajv.validate(tools.find((tool) => tool.name === name).inputSchema, input);
  return { ran: ran.filter(takes), events, isAskedAgain: requests.length > 1 };
}

async function expectReplay({ model, tools, response }, { text, calls }, real, flags) {
  const step = { run_id: "r", step_number: 1, model_id: model, input: { prompt: [user()], tools }, output: response };
  const said = await report([step], ...flags);

  const expected = CALL_KINDS.map((kind) => {
    const isKind = ({ outcome, reason }) => outcome === kind && reason !== "debris" && reason !== "copy";
    return real.events.filter(isKind).length;
  });
  const { clean = 0, declined = 0, ...others } = said.summary?.total ?? {};
  const total = { ...others, clean: clean - said.runAsSent, declined: declined + said.runAsSent };
  expect(CALL_KINDS.map((kind) => total[kind] ?? 0)).toEqual(expected);
  expect(said.secondRequests === 1).toBe(real.isAskedAgain);
  if (calls.length === 1 && !text) expect(clean + total.repaired > 0).toBe(real.ran.length > 0);
}

async function expectExplain({ model, tools }, { text, calls: [call] }, real, flags) {
  const args = ["--tools", file(JSON.stringify(tools)), "--model", model, ...(call ? [`--tool=${call.name}`] : [])];
  const said = JSON.parse(
    (await run("explain", "--json", ...args, ...flags, file(`${call?.input ?? text ?? ""}\n`))).out,
  );
  const running = said.calls.filter(({ valid }) => valid);
  expect(running.map(({ tool, input }) => [tool, JSON.parse(input.trim() || "{}")])).toEqual(real.ran);
  expect(said.askAgain !== undefined).toBe(real.isAskedAgain);
}

describe.each([
  ["no options", {}, []],
  ["recovery, strict", { leakedCalls: "recover", strict: true }, ["--leaked-calls", "recover", "--strict"]],
])("with %s", (_, options, flags) => {
  test.each(CASES)("$id", async (one) => {
    const reply = replyOf(one.response);
    const real = await deployed(one, reply, options);
    await expectReplay(one, reply, real, flags);
    // `explain` takes one call or one text, of a response that ended normally.
    const { text, reasoning, calls, finish } = reply;
    const isOneThing = !reasoning && calls.length + (text ? 1 : 0) <= 1;
    if (isOneThing && finish === (calls.length > 0 ? "tool_calls" : "stop"))
      await expectExplain(one, reply, real, flags);
  });
});
