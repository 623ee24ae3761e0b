// Every safety gate in `table/`, on every host in `hosts/` that can express it.
import { Ajv } from "ajv";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { aiSdk } from "./hosts/ai-sdk.js";
import { claudeCode } from "./hosts/claude-code.js";
import { dsh } from "./hosts/dsh.js";
import { fetchWrapper } from "./hosts/fetch.js";
import { openCode1, openCode2 } from "./hosts/opencode.js";
import { pi } from "./hosts/pi.js";
import { proxy } from "./hosts/proxy.js";
import { quietly } from "./quiet.js";
import { type Expected, type Host, needsOf, parsed, type Scene } from "./scene.js";
import { ANSWER_GATES } from "./table/answers.js";
import { ASK_GATES } from "./table/asks.js";
import { CALL_GATES } from "./table/calls.js";
import { EFFECT_GATES } from "./table/effects.js";
import { NAME_GATES } from "./table/names.js";
import { PHANTOM_GATES } from "./table/phantoms.js";
import { TEXT_GATES } from "./table/text.js";
import { TOOLS } from "./tools.js";

/** These only carry requests to the fetch wrapper, which plays the whole table. */
const CARRIERS = [...proxy, ...openCode1, ...openCode2];
const HOSTS = [...aiSdk, ...fetchWrapper, ...CARRIERS, pi, dsh, claudeCode];
const TABLES = [TEXT_GATES, CALL_GATES, EFFECT_GATES, NAME_GATES, PHANTOM_GATES, ASK_GATES, ANSWER_GATES];

const ajv = new Ajv();
const validators = new Map(TOOLS.map(({ name, parameters }) => [name, ajv.compile(parameters)]));

function split({ runs, shows, answers, requests, reports, ...scene }: Scene & Expected): [Scene, Expected] {
  return [scene, { runs, shows, answers, requests, reports }];
}

const ROWS = TABLES.flatMap((gates, table) =>
  gates.map(({ gate, twin, ...row }) => {
    const [stopped, expected] = split(row);
    const [change, expectedOfTwin] = split(twin);
    return { table, gate, stopped, expected, twin: { ...stopped, ...change }, expectedOfTwin };
  }),
);

function canPlay({ can, takes = () => true }: Host, scene: Scene): boolean {
  return needsOf(scene).every((need) => can.includes(need)) && takes(scene.options ?? {});
}

/** The first row of each table, and the first that sets each option. */
function sampleOf(rows: typeof ROWS): typeof ROWS {
  const seen = new Set<string | number>();
  return rows.filter(({ table, stopped, twin }) => {
    const before = seen.size;
    for (const topic of [table, ...Object.keys({ ...stopped.options, ...twin.options })]) seen.add(topic);
    return seen.size > before;
  });
}

async function play(host: Host, scene: Scene) {
  const events: unknown[] = [];
  const listener = host.isSilent ? {} : { onRepair: (event) => events.push(event) };
  const { calls, text, requests } = await host.play({ ...scene, options: { ...scene.options, ...listener } });
  const runs = calls.filter(([name, input]) => validators.get(name)?.(input));
  return { runs, shows: text.trim(), requests, events };
}

beforeAll(quietly);

const CHOSEN = HOSTS.filter(({ name }) => name === (process.env.GATE_HOST ?? name));

describe.each(CHOSEN.map((host) => [host.name, host] as const))("%s", (_, host) => {
  afterAll(() => host.close?.());
  // Many rows share a twin, which is played once.
  const played = new Map<string, ReturnType<typeof play>>();

  async function check(what: string, scene: Scene, expected: Expected): Promise<void> {
    const { runs, shows, answers, requests, reports } = expected;
    const key = JSON.stringify(Object.entries(scene).filter(([, value]) => value));
    if (!played.has(key)) played.set(key, play(host, scene));
    const outcome = await played.get(key);
    expect(outcome.runs, what).toEqual(runs);
    if (shows !== undefined) expect(outcome.shows, what).toBe(shows);
    if (answers !== undefined) expect(parsed(outcome.shows) ?? null, what).toEqual(answers);
    if (requests !== undefined) expect(outcome.requests, what).toBe(requests);
    if (reports && !host.isSilent) expect(outcome.events, what).toContainEqual(expect.objectContaining(reports));
  }

  const playable = ROWS.filter(({ stopped, twin }) => canPlay(host, stopped) && canPlay(host, twin));
  const rows = CARRIERS.includes(host) ? sampleOf(playable) : playable;
  for (const { gate, stopped, expected, twin, expectedOfTwin } of rows) {
    test(gate, async () => {
      await check("the gate", stopped, expected);
      await check("its twin", twin, expectedOfTwin);
    });
  }
});

test("some host can play each row", () => {
  const unplayed = ROWS.filter(
    ({ stopped, twin }) => !HOSTS.some((host) => canPlay(host, stopped) && canPlay(host, twin)),
  );
  expect(unplayed.map(({ gate }) => gate)).toEqual([]);
});
