import type { ToolSet } from "ai";

export type Call = [tool: string, input: Record<string, unknown>];

export interface Task {
  id: string;
  /** The name of its set of tools. */
  suite: string;
  prompt: string;
  /** The reference solution. The model never sees it, and any other route to the goal counts too. */
  solution: Call[];
  /** The state that the prompt asks for. */
  goal: object;
  /** A fresh state, and tools that change it in place. */
  start(): { state: object; tools: ToolSet };
}

interface TaskSpec<State> {
  id: string;
  prompt: string;
  solution: Call[];
  /** Edits the start state into the goal, without the tools. */
  goal(state: State): void;
}

/** Tasks that share a start state and a tool list, and so a prompt prefix that a server can cache. */
export function suite<State extends object>(
  name: string,
  initial: State,
  tools: (state: State) => ToolSet,
  specs: TaskSpec<State>[],
): Task[] {
  return specs.map((spec) => {
    const goal = structuredClone(initial);
    spec.goal(goal);
    const start = () => {
      const state = structuredClone(initial);
      return { state, tools: tools(state) };
    };
    return { id: `${name}-${spec.id}`, suite: name, prompt: spec.prompt, solution: spec.solution, goal, start };
  });
}

export const needsTool = (task: Task): boolean => task.solution.length > 0;

/** Looks a record up, or fails as a real tool would. */
export function get<T>(records: Record<string, T>, key: string | number): T {
  if (!Object.hasOwn(records, key)) throw new Error(`Not found: ${key}`);
  return records[key] as T;
}

export function mentions(text: string, query: string): boolean {
  return text.toLowerCase().includes(query.toLowerCase());
}
