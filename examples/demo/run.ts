import { existsSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { stepCountIs, streamText, type ToolSet, wrapLanguageModel } from "ai";
import { type RepairEvent, toolRepair } from "ai-sdk-tool-repair";
import { filesystemServer } from "../support/filesystem.js";
import { type ChatRequest, scriptedServer, withoutTools } from "../support/scripted-server.js";
import { FILES, TASKS, type Task } from "./tasks.js";

/** One task's agent loop, as it was observed. */
export interface Outcome {
  /** The text that the user saw. */
  readonly text: string;
  /** The calls that reached the MCP server. */
  readonly ran: readonly string[];
  /** The tool results in the last request to the model. */
  readonly results: readonly string[];
  readonly events: readonly RepairEvent[];
  /** What ended the loop early. */
  readonly errors: readonly string[];
  readonly done: boolean;
  readonly evidence: string;
}

/** Runs every task in a new folder. */
export async function runTasks(withLibrary: boolean): Promise<Outcome[]> {
  const { folder, tools, close } = await filesystemServer(FILES);
  try {
    const outcomes: Outcome[] = [];
    for (const task of TASKS) outcomes.push(await runTask(task, folder, tools, withLibrary));
    return outcomes;
  } finally {
    await close();
  }
}

async function runTask(task: Task, folder: string, tools: ToolSet, withLibrary: boolean): Promise<Outcome> {
  const replies = [...task.replies, { text: "Done." }];
  const server = await scriptedServer(task.hasNoTools ? withoutTools(replies) : replies);
  const model = createOpenAICompatible({ name: "scripted", baseURL: server.url })("scripted-model");
  const events: RepairEvent[] = [];
  const ran: string[] = [];
  const shown: string[] = [];
  const errors: string[] = [];
  // This is all that differs between the two runs. The listener only collects the events to print.
  const middleware = withLibrary ? toolRepair({ onRepair: (event) => events.push(event) }) : [];
  try {
    await streamText({
      model: wrapLanguageModel({ model, middleware }),
      tools,
      prompt: task.prompt,
      stopWhen: stepCountIs(5),
      onToolExecutionStart: ({ toolCall }) => void ran.push(`${toolCall.toolName} ${JSON.stringify(toolCall.input)}`),
      onStepFinish: (step) => void shown.push(step.text.trim()),
      onError: ({ error }) => void errors.push(String(error)),
    }).consumeStream();
    const results = resultsIn(server.requests.at(-1)).map((result) => result.replaceAll(folder + sep, ""));
    const read = (name: string) =>
      existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
    return { text: shown.join(" ").trim(), ran, results, events, errors, ...task.check({ read, results }) };
  } finally {
    await server.close();
  }
}

/** An MCP result goes to the model as a JSON list of text items, which are easier to read one by one. */
function resultsIn(request: ChatRequest | undefined): string[] {
  const contents = (request?.messages ?? []).filter(({ role }) => role === "tool").map(({ content }) => `${content}`);
  return contents.flatMap((content) =>
    content.startsWith('[{"type":"text"') ? JSON.parse(content).map((item: { text: string }) => item.text) : content,
  );
}
