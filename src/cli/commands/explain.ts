import { parseArgs } from "node:util";
import { type Command, UsageError } from "../command.js";
import { parseSchema } from "../explain/answer-schema.js";
import { explainInput } from "../explain/explanation.js";
import { explanationText } from "../explain/text.js";
import { nameOf, readText, STDIN } from "../read-text.js";
import { REPAIR_FLAGS, REPAIR_HELP, repairOptionsFrom } from "../repair-flags.js";
import { print, printJson, warn } from "../terminal.js";
import { readTools, TOOLS_HELP } from "../tools/index.js";

export const explain: Command = {
  summary: "Show what would be done with a call or a reply, and why",
  help: `Usage: tool-repair explain --tools FILE [--tool NAME] [OPTIONS] [FILE]
       tool-repair explain --schema SCHEMA.json [--tools FILE] [OPTIONS] [FILE]

Reads the raw text of a model's reply, or with --tool the raw arguments of one call, from FILE
or standard input. Prints what would run, with the rules and the note, or why nothing would and
whether the model would be asked again. With --schema, the reply is a JSON answer, and it prints
what the application would get. It decides as the middleware does, and calls no tool.

Options:
${TOOLS_HELP}
  --tool NAME                The tool's name, as the model sent it
  --schema SCHEMA.json       The JSON Schema of the answer, bare or in a response_format
  --model ID                 The model's id, since some repairs apply only to some models
  --json                     Print JSON
${REPAIR_HELP}

Exit codes: 0 there are calls or an answer, and all are valid or were made so; 1 there is none,
or one that could not be repaired; 2 wrong arguments or a wrong file.`,

  async run(args) {
    const [string, boolean] = [{ type: "string" }, { type: "boolean" }] as const;
    const { values, positionals } = parseArgs({
      args,
      allowPositionals: true,
      options: { ...REPAIR_FLAGS, tools: string, tool: string, schema: string, model: string, json: boolean },
    });
    const { tools: list, tool, schema: schemaFile, model = "unknown" } = values;
    const options = repairOptionsFrom(values);
    const [path = STDIN, ...surplus] = positionals;
    checkFiles(list, schemaFile, path);
    if (schemaFile !== undefined && tool !== undefined) throw new UsageError("Give --schema or --tool, not both.");
    if (surplus.length > 0) throw new UsageError(`explain reads one file, but was given ${positionals.length}.`);

    const tools = await readTools(list);
    const schema = schemaFile === undefined ? undefined : parseSchema(await readText(schemaFile), nameOf(schemaFile));
    if (path === STDIN && process.stdin.isTTY) warn("Reading standard input. End it with Ctrl-D.");
    // Editors and `echo` add a last newline that the model never sent.
    const input = (await readText(path)).replace(/\r?\n$/, "");
    const explanation = await explainInput({ tools, tool, input, schema, model, options });
    if (values.json) printJson(explanation);
    else print(explanationText(explanation, input));
    const results = explanation.answer ? [explanation.answer] : explanation.calls;
    return results.length > 0 && results.every(({ valid }) => valid) ? 0 : 1;
  },
};

function checkFiles(tools: string | undefined, schema: string | undefined, input: string): void {
  if (tools === undefined && schema === undefined) {
    throw new UsageError("Name the file that lists the tools, with --tools, or an answer's schema, with --schema.");
  }
  const [one, another] = Object.entries({ tools, schema, input }).filter(([, path]) => path === STDIN);
  if (one && another) throw new UsageError(`The ${one[0]} and the ${another[0]} can't both be standard input.`);
}
