import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { APICallError, generateText, stepCountIs } from "ai";
import { type Arm, modelOfArm, type Repair, type Variant } from "./arms.js";
import { isSolved } from "./check.js";
import { completionOf, type Endpoint, type Exchange } from "./endpoint.js";
import { type Execution, startWatched } from "./executions.js";
import { needsTool, type Task } from "./task.js";

const SYSTEM = "Do what the user asks with the tools. When everything is done, reply with the word Done.";

export interface Settings extends Variant {
  baseUrl: string;
  model: string;
  apiKey?: string;
  maxSteps: number;
  maxTokens: number;
  /** Whether the application has a system prompt of its own. */
  hasSystem: boolean;
}

export interface Step {
  /** The tool calls that the SDK saw, valid or not. */
  calls: number;
  repairs: Repair[];
}

export interface Transcript {
  task: string;
  arm: Arm;
  needsTool: boolean;
  /** The state is the goal. If the task needs no tool: the model answered, and made no call. */
  solved: boolean;
  error?: string;
  state: object;
  executions: Execution[];
  steps: Step[];
  exchanges: Exchange[];
}

export async function runTask(task: Task, arm: Arm, settings: Settings, endpoint: Endpoint): Promise<Transcript> {
  const exchanges: Exchange[] = [];
  const steps: Step[] = [];
  const repairs: Repair[] = [];
  const sent = () => completionOf(exchanges.at(-1))?.choices[0]?.message.tool_calls ?? [];
  const { state, tools, executions } = await startWatched(task, sent);
  const provider = createOpenAICompatible({
    name: "eval",
    baseURL: settings.baseUrl,
    apiKey: settings.apiKey,
    fetch: async (url, init = {}) => {
      const exchange = await endpoint(String(url), init);
      exchanges.push(exchange);
      return new Response(exchange.response, { status: exchange.status });
    },
  });

  let error: string | undefined;
  try {
    await generateText({
      model: await modelOfArm(arm, provider.chatModel(settings.model), settings, (event) => repairs.push(event)),
      system: settings.hasSystem ? SYSTEM : undefined,
      prompt: task.prompt,
      tools,
      temperature: 0,
      maxOutputTokens: settings.maxTokens,
      maxRetries: 0,
      // One call decides a task that needs no tool.
      stopWhen: stepCountIs(needsTool(task) ? settings.maxSteps : 1),
      onStepFinish: ({ toolCalls }) => {
        steps.push({ calls: toolCalls.length, repairs: repairs.splice(0) });
      },
    });
  } catch (thrown) {
    if (!APICallError.isInstance(thrown)) throw thrown;
    error = `${thrown.statusCode}: ${thrown.message}`;
  }
  const solved = needsTool(task) ? isSolved(task, state) : steps[0]?.calls === 0;
  return { task: task.id, arm, needsTool: needsTool(task), solved, error, state, executions, steps, exchanges };
}
