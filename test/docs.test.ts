import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";
import { RULE_IDS } from "../src/calls/options.js";
import { proxy } from "../src/cli/commands/proxy.js";
import { OPTION_CHECKS } from "../src/options.js";
import { GRAMMAR_IDS } from "../src/text/grammars/grammar-check.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const PAGES = [
  "README.md",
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

test.each([
  ["docs/rules.md", RULE_IDS],
  ["docs/grammars.md", GRAMMAR_IDS],
  ["docs/options.md", Object.keys(OPTION_CHECKS)],
])("%s has a row for everything that it lists", (page, ids) => {
  expect(ids.filter((id) => !read(page).includes(`\n| \`${id}\` |`))).toEqual([]);
});

test("docs/proxy.md has a row for each flag of the proxy", () => {
  const flags = proxy.help.match(/(?<=^ {2})--[\w-]+/gm);
  expect(flags.filter((flag) => !read("docs/proxy.md").includes(`\n| \`${flag}`))).toEqual([]);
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
