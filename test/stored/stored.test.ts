// Each folder was written by the release that it is named for, and each `.read.json` holds what that release made of
// one file. Never edit them.
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DEFAULTS, readPreferences, savePreference } from "../../src/hosts/pi/settings-file.js";
import { readRepair } from "../../src/index.js";
import { inRepository, run, scratch } from "../cli/support.js";
import { call, DONE, MODES, runAgent } from "../support/agent.js";

const VERSIONS = readdirSync(inRepository("test/stored")).filter((name) => /^\d/.test(name));
const BEFORE_LOOPS = ["1.0.0", "1.1.0"];
const { file } = scratch();

describe.each(VERSIONS)("what %s stored", (version) => {
  const pathOf = (name) => inRepository(`test/stored/${version}/${name}`);
  const json = (name) => JSON.parse(readFileSync(pathOf(name), "utf8"));
  const jsonLines = (name) =>
    readFileSync(pathOf(name), "utf8")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  describe("messages", () => {
    const conversations = jsonLines("messages.jsonl");
    const expected = json("messages.read.json");

    test.each(MODES)("give the model the same notes, errors and arguments, in %s", async (mode) => {
      const sent = [];
      for (const messages of conversations)
        sent.push((await runAgent(mode, [DONE], { messages })).requests[0].messages);
      const requests = structuredClone(expected.map(({ request }) => request));
      if (!BEFORE_LOOPS.includes(version)) return expect(sent).toEqual(requests);
      // For the cut-off call, 1.0.0 sent `{}`, and 1.1.0 had its text under another key.
      requests[0][9].tool_calls[0].function.arguments = JSON.stringify({ arguments: '{"path":"d.t' });
      // Three calls that came to the same after their repairs are a loop, which earlier versions didn't remark on.
      const loopNote = /<repair_note>You have now made the same calls[^<]*<\/repair_note>\\n/g;
      expect(JSON.parse(JSON.stringify(sent).replace(loopNote, ""))).toEqual(requests);
    });

    test("give readRepair the same records", () => {
      const callsIn = (messages) =>
        messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool-call");
      const repairs = conversations.map((messages) => callsIn(messages).map((part) => readRepair(part) ?? null));
      expect(repairs).toEqual(expected.map(({ repairs }) => repairs));
    });
  });

  describe("a log", () => {
    test("gives every field of stats --json its old value", async () => {
      const { out, err } = await run("stats", "--json", pathOf("log.jsonl"));
      expect(err).toBe("");
      expect(JSON.parse(out)).toMatchObject(json("log.read.json"));
    });

    test("has the fingerprints that the same faults get today", async () => {
      const faults = [{ file_path: "b.txt", limit: "5" }, { path: "c.txt", force: true }, '{"path":"d.t'];
      const script = [...faults.map((input) => call("read", input)), DONE];
      const { events } = await runAgent("generate", script, { options: { strict: true } });
      const stored = jsonLines("log.jsonl").map(({ fingerprint }) => fingerprint);
      expect(events.map(({ fingerprint }) => fingerprint)).toEqual([stored[1], stored[3], stored[4]]);
    });
  });

  describe("pi settings", () => {
    const { version: _, ...settings } = json("tool-repair.json");

    test("all apply, and newer ones take their defaults", () => {
      expect(readPreferences(pathOf("tool-repair.json"))).toEqual({ ...DEFAULTS, ...settings });
    });

    test("all stay when one is saved", () => {
      const path = file();
      copyFileSync(pathOf("tool-repair.json"), path);
      savePreference(path, "askAgain", "off");
      expect(readPreferences(path)).toEqual({ ...DEFAULTS, ...settings, askAgain: "off" });
    });
  });
});
