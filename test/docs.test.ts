import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { RULE_IDS } from "../src/calls/options.js";
import { proxy } from "../src/cli/commands/proxy.js";
import { SIGNALS } from "../src/driver/rejections.js";
import * as main from "../src/index.js";
import { OPTION_CHECKS } from "../src/options.js";
import { CALL_ADAPTATIONS, MESSAGE_ADAPTATIONS } from "../src/request/adaptations/index.js";
import { REFUSALS } from "../src/request/adaptations/refusals.js";
import { SCHEMA_ADAPTATIONS } from "../src/request/schemas/index.js";
import { GRAMMAR_IDS } from "../src/text/grammars/grammar-check.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const PAGES = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  "examples/README.md",
  "skills/tool-repair/SKILL.md",
  ...readdirSync(join(ROOT, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

// What the reader of a snippet already has.
const GIVEN = `
declare const baseModel: Parameters<typeof import("ai").wrapLanguageModel>[0]["model"];
declare const tools: import("ai").ToolSet;
declare const prompt: string;`;

const codeIn = (text) => [...text.matchAll(/`([^`\n]+)`/g)].map(([, code]) => code);
/** The code in the first cell of each row of a page's tables. */
const rowsOf = (page) => codeIn((read(page).match(/^\| .*? \|/gm) ?? []).join("\n"));

// Gemini names the keyword that it refuses, and each keyword has a row and an adaptation. The docs describe them once.
const isForOneKeyword = ({ says }) => /^Unknown name.*(?:Cannot find field|not repeating)$/.test(says.source);
const OF_ONE_KEYWORD = REFUSALS.filter(({ says }) => /^Unknown name "\\?\$?\w+".*Cannot find field$/.test(says.source))
  .flatMap(({ adaptations }) => adaptations)
  .filter((name) => name.startsWith("drop-"));
const ADAPTATIONS = [...CALL_ADAPTATIONS, ...MESSAGE_ADAPTATIONS, ...Object.entries(SCHEMA_ADAPTATIONS)]
  .map(([name]) => name)
  .filter((name) => !OF_ONE_KEYWORD.includes(name));

test.each([
  ["docs/rules.md", RULE_IDS],
  ["docs/grammars.md", GRAMMAR_IDS],
  ["docs/options.md", Object.keys(OPTION_CHECKS)],
  ["docs/adaptations.md", ADAPTATIONS],
])("%s has a row for everything that it lists", (page, ids) => {
  const rows = rowsOf(page);
  expect(ids.filter((id) => !rows.includes(id))).toEqual([]);
});

test("each flag of the proxy has a row", () => {
  const rows = [...rowsOf("docs/proxy.md"), ...rowsOf("docs/command.md")].map((row) => row.split(" ")[0]);
  expect(proxy.help.match(/(?<=^ {2})--[\w-]+/gm).filter((flag) => !rows.includes(flag))).toEqual([]);
});

test("docs/options.md names each export of the main entry", () => {
  const named = codeIn(read("docs/options.md"));
  expect(Object.keys(main).filter((name) => !named.includes(name))).toEqual([]);
});

test("docs/troubleshooting.md quotes each error that we know", () => {
  const quoted = codeIn(read("docs/troubleshooting.md"));
  const isQuoted = ({ says }) => quoted.some((text) => says.test(text));
  expect([...SIGNALS, ...REFUSALS].filter((row) => !isForOneKeyword(row) && !isQuoted(row))).toEqual([]);
  expect(REFUSALS.filter(isForOneKeyword).some(isQuoted)).toBe(true);
});

test.each(["CONTRIBUTING.md", "docs/architecture.md"])("the files that %s names exist", (page) => {
  const paths = codeIn(read(page)).filter((code) => /^(?:src|test)\//.test(code) && !code.includes("on-off"));
  expect(paths.filter((path) => !existsSync(join(ROOT, path)))).toEqual([]);
});

test.each(PAGES)("the links in %s lead somewhere", (page) => {
  const prose = read(page).replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, target))) return true;
    const slug = (heading) =>
      heading
        .replace(/^#+ |[^\w -]/g, "")
        .toLowerCase()
        .replaceAll(" ", "-");
    return (
      anchor &&
      !read(target)
        .match(/^#+ .*/gm)
        .map(slug)
        .includes(anchor)
    );
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("the TypeScript in the README, the docs and the skill type-checks", { timeout: 120_000 }, () => {
  const snippets = new Map(
    PAGES.flatMap((page) =>
      [...read(page).matchAll(/^```ts\n([\s\S]*?)^```/gm)].map(([, code], at) => [
        join(ROOT, `${page}.${at}.ts`),
        `${code}${GIVEN}\nexport {};`,
      ]),
    ),
  );
  const entries = Object.entries(JSON.parse(read("package.json")).exports).filter(([, entry]) => entry.default);
  const paths = Object.fromEntries(
    entries.map(([name, entry]) => [
      `ai-sdk-tool-repair${name.slice(1)}`,
      [join(ROOT, entry.default.replace("dist", "src"))],
    ]),
  );
  const { options } = ts.convertCompilerOptionsFromJson(
    { ...JSON.parse(read("tsconfig.json")).compilerOptions, rootDir: ".", paths },
    ROOT,
  );
  const host = ts.createCompilerHost(options);
  const { readFile } = host;
  host.readFile = (file) => snippets.get(file) ?? readFile(file);
  const program = ts.createProgram([...snippets.keys()], options, host);
  const diagnostics = [...snippets.keys()]
    .map((file) => program.getSourceFile(file))
    .flatMap((source) => [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)]);
  expect(ts.formatDiagnostics(diagnostics, host)).toBe("");
  expect(snippets.has(join(ROOT, "README.md.0.ts"))).toBe(true);
});
