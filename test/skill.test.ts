// docs.test.ts checks the skill's TypeScript and links.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inRepository, run, scratch } from "./cli/support.js";

const NAME = "tool-repair";
const skill = readFileSync(inRepository(`skills/${NAME}/SKILL.md`), "utf8");
const { file } = scratch();

test("the front matter keeps to the Agent Skills format", () => {
  const lines = /^---\n(.*?)\n---\n/s.exec(skill)[1].split("\n");
  const fields = Object.fromEntries(lines.map((line) => line.split(/: (.*)/)));
  // In YAML, a value with no quotes can't hold ": " or " #".
  const plain = (most) => expect.stringMatching(new RegExp(`^(?!.*(?:: | #))\\w.{0,${most - 1}}$`));
  expect(fields).toEqual({ name: NAME, description: plain(1024), license: "MIT", compatibility: plain(500) });
});

test("each command and flag that the skill names exists", async () => {
  const commands = [...skill.matchAll(/npx --no tool-repair (\w+)(.*)/g)];
  expect(commands).not.toHaveLength(0);
  for (const [, command, rest] of commands) {
    const { code, out } = await run(command, "--help");
    expect(code).toBe(0);
    for (const flag of rest.match(/--[\w-]+/g) ?? []) expect(out).toContain(`${flag} `);
  }
});

test("the skill's check of an installation prints what it says", async () => {
  const [, tools] = /```json\n(.*?)```/s.exec(skill);
  const [, input, command, output] = /```console\n\$ echo '(.*?)' \| npx --no tool-repair (.*?)\n(.*?)```/s.exec(skill);
  const args = command.split(" ").map((word) => (word === "tools.json" ? file(tools, ".json") : word));
  expect(await run(...args, file(input))).toMatchObject({ code: 0, out: expect.stringContaining(output) });
});
