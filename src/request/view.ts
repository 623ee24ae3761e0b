// A request as the plan reads it and as it comes out, in no host's shapes.
import type { Recall } from "./history/edits.js";
import type { History } from "./history/history.js";
import type { TurnRequest } from "./request.js";

/** A tool as the request declares it. */
export interface DeclaredTool {
  /** The host's own declaration, by which it finds the tool in a plan. */
  readonly source: unknown;
  readonly name: string;
  readonly description?: string | undefined;
  /** Absent for a tool that the server defines or runs. Such a tool is never changed. */
  readonly inputSchema?: unknown;
  /** The server knows it by something other than this name, as with a tool in a namespace. */
  readonly hasOwnAddress?: boolean;
}

/** What a host shows of a request. */
export interface RequestView {
  readonly request: TurnRequest;
  /** Every tool in the request, whether or not this step may call it. */
  readonly declared: readonly DeclaredTool[];
  /** Where a host keeps its system text apart, that is the first message. */
  readonly history: History;
  /** The server holds the start of the conversation, so a result's call may be there. */
  readonly isHistoryStored?: boolean;
  /** The request gives the server tools to run that are not among `declared`, such as an MCP server's. */
  readonly hasServerTools?: boolean;
  /** What is known of a past call. Default: the record that is stored with it. */
  readonly recall?: Recall | undefined;
}

/** A tool as the server is to get it. */
export interface SentTool {
  readonly declared: DeclaredTool;
  readonly name: string;
  readonly inputSchema?: unknown;
  /** The server's copy of the schema allows more than the user's, so its calls are held to the user's. */
  readonly isLoosened?: boolean;
  /** This step may not call it, and the server can't be told so. */
  readonly isLeftOut?: boolean;
}

/** The request to send. Whatever needs no change is the view's own object, or absent. */
export interface RequestPlan {
  readonly history: History;
  /** One for each declared tool. */
  readonly tools?: readonly SentTool[] | undefined;
  /** The server is not told the request's tool choice, and we keep it ourselves. */
  readonly keepsChoice?: boolean;
  /** The request has no tools and no choice. Its only response format is `grammar`, a JSON Schema, if there is one. */
  readonly prompted?: { readonly grammar?: unknown };
}

/** One change that makes a server take a request. It returns the plan itself when it has nothing to change. */
export type Adaptation = (plan: RequestPlan, view: RequestView) => RequestPlan;

export function toolsIn({ tools }: RequestPlan, { declared }: RequestView): readonly SentTool[] {
  return tools ?? declared.map((tool) => ({ declared: tool, name: tool.name, inputSchema: tool.inputSchema }));
}

/** The plan with `change` made to each tool that has a schema, or the plan itself if that changes none. */
export function withTools(plan: RequestPlan, view: RequestView, change: (tool: SentTool) => SentTool): RequestPlan {
  const before = toolsIn(plan, view);
  const tools = before.map((tool) => (tool.inputSchema === undefined ? tool : change(tool)));
  return tools.every((tool, at) => tool === before[at]) ? plan : { ...plan, tools };
}

export function withHistory(plan: RequestPlan, history: History): RequestPlan {
  return history === plan.history ? plan : { ...plan, history };
}

export function changesNothing(plan: RequestPlan, view: RequestView): boolean {
  return plan.history === view.history && !plan.tools && !plan.keepsChoice;
}

/** For a host: its own list of tools as the plan has it. `write` gives a declaration its new name and schema. */
export function plannedTools<Declaration>(
  declarations: readonly Declaration[],
  { tools }: RequestPlan,
  write: (declaration: Declaration, tool: SentTool) => Declaration,
): Declaration[] {
  if (!tools) return [...declarations];
  const bySource = new Map(tools.map((tool) => [tool.declared.source, tool]));
  return declarations.flatMap((declaration) => {
    const tool = bySource.get(declaration);
    if (!tool) return [declaration];
    if (tool.isLeftOut) return [];
    const isSame = tool.name === tool.declared.name && tool.inputSchema === tool.declared.inputSchema;
    return [isSame ? declaration : write(declaration, tool)];
  });
}

/** The name under which the server gets a tool. */
export function sentName(name: string, { tools = [] }: RequestPlan): string {
  return tools.find(({ declared }) => declared.name === name)?.name ?? name;
}
