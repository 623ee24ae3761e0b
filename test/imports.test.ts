import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";

const SOURCE = fileURLToPath(new URL("../src", import.meta.url));
// A folder may import from those in earlier rows, and from none beside it.
const LAYERS = [
  ["json"],
  ["base"],
  ["schema"],
  ["markup"],
  ["calls"],
  ["events"],
  ["options.ts"],
  ["request"],
  ["driver"],
  ["text", "answers", "prompted"],
  ["pipeline.ts"],
  ["node", "hosts/harness"],
  ["apis/http", "hosts/ai-sdk", "hosts/pi", "hosts/dsh", "hosts/claude-code"],
  ["apis/chat", "apis/messages", "apis/responses"],
  ["hosts/fetch"],
  ["hosts/proxy", "hosts/opencode"],
  ["cli", "index.ts", "core.ts"],
];
// The build puts the second into the command, so the package still has no dependencies.
const PACKAGES = { ai: "hosts/ai-sdk/", "@exodus/bytes/encoding-lite.js": "cli/" };
const MAY_USE_NODE = /^(?:node|cli|hosts\/(?:proxy|pi|dsh|claude-code))\//;

const files = readdirSync(SOURCE, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
const matchesIn = (file, pattern) =>
  [...readFileSync(join(SOURCE, file), "utf8").matchAll(pattern)].map(([, name]) => name);
function importsOf(file, pattern) {
  const names = matchesIn(file, pattern);
  return names.map((name) => (name.startsWith(".") ? normalize(join(dirname(file), name)).replace(/js$/, "ts") : name));
}
const imports = new Map(files.map((file) => [file, importsOf(file, / from "([^"]+)";/g)]));
const loads = new Map(files.map((file) => [file, importsOf(file, /^import (?!type )[^;]* from "([^"]+)";/gm)]));
const edges = [...imports].flatMap(([file, names]) => names.map((name) => [file, name]));
const roomOf = (file) => LAYERS.flat().find((room) => file === room || file.startsWith(`${room}/`));
const layerOf = (file) => LAYERS.findIndex((rooms) => rooms.includes(roomOf(file)));

test("every file has a place, and imports run one way between folders", () => {
  expect(files.filter((file) => !roomOf(file))).toEqual([]);
  const isUpward = ([from, to]) => imports.has(to) && roomOf(from) !== roomOf(to) && layerOf(to) >= layerOf(from);
  expect(edges.filter(isUpward)).toEqual([]);
});

test("no files import each other in a ring, not even for their types", () => {
  const rings = [];
  const done = new Set();
  const visit = (file, path) => {
    if (path.includes(file)) rings.push([...path.slice(path.indexOf(file)), file].join(" > "));
    else if (!done.has(file)) for (const name of imports.get(file) ?? []) visit(name, [...path, file]);
    done.add(file);
  };
  for (const file of files) visit(file, []);
  expect(rings).toEqual([]);
});

test("no type's name is declared twice", () => {
  const declaration =
    /^\s*(?:export )?(?:declare |abstract )?(?:interface|type|class|enum) (\w+)(?=<| [={]| extends| implements)/gm;
  const names = files.flatMap((file) => matchesIn(file, declaration));
  expect(names).toEqual(expect.arrayContaining(["Json", "Verdict", "Turn"]));
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

test("only the AI SDK's host and the command import a package, and the rest of the library no Node module", () => {
  const isAllowed = ([file, name]) =>
    imports.has(name) ||
    (name.startsWith("node:") ? MAY_USE_NODE.test(file) : name in PACKAGES && file.startsWith(PACKAGES[name]));
  expect(edges.filter((edge) => !isAllowed(edge))).toEqual([]);
});

test.each(["hosts/ai-sdk/hook.ts", "calls/repair-call.ts"])("%s loads neither the scanner nor a grammar", (entry) => {
  const loaded = new Set([entry]);
  for (const file of loaded) for (const name of loads.get(file) ?? []) loaded.add(name);
  expect(loaded).toContain("calls/values/walk.ts");
  expect([...loaded].filter((file) => file.startsWith("text/"))).toEqual([]);
});
