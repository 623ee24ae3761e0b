import { textIn } from "../../request/history/content.js";
import type { TurnRequest } from "../../request/request.js";
import { type DeclaredTool, plannedTools, type RequestPlan, sentName } from "../../request/view.js";
import { type Fields, fieldsOf, listOf, mapList, stringOf, withField, withoutFields } from "../http/fields.js";
import { holdsTools, type Offered, type Toolbox } from "./toolbox.js";

export function readRequest(body: Fields, toolbox: Toolbox): Omit<TurnRequest, "steps"> {
  const choice = fieldsOf(body.tool_choice);
  const listed = listOf(choice.tools).flatMap((entry) => allowedTools(fieldsOf(entry), toolbox));
  const allowed = choice.type === "allowed_tools" ? new Set(listed.map(({ toolName }) => toolName)) : undefined;
  const format = fieldsOf(fieldsOf(body.text).format);
  const limit = body.max_output_tokens;
  return {
    modelId: stringOf(body.model),
    // Without its schema, a tool that is not allowed this turn is never recovered from text.
    tools: toolbox.definitions.map((tool) =>
      !allowed || allowed.has(tool.name) ? tool : { name: tool.name, namespace: tool.namespace },
    ),
    toolChoice: choiceOf(body.tool_choice, toolbox),
    jsonAnswer: stringOf(format.type).startsWith("json") ? { schema: format.schema } : undefined,
    maxOutputTokens: typeof limit === "number" && limit > 0 ? limit : undefined,
  };
}

function choiceOf(given: unknown, toolbox: Toolbox): TurnRequest["toolChoice"] {
  if (given === "none" || given === "required") return given;
  const choice = fieldsOf(given);
  if (choice.type === "allowed_tools") return choice.mode === "required" ? "required" : undefined;
  if (!choice.type || choice.type === "auto") return undefined;
  const isNamed = choice.type === "function" || choice.type === "custom";
  return { toolName: chosenTool(choice, toolbox)?.toolName ?? stringOf(isNamed ? choice.name : choice.type) };
}

/** The tool that `tool_choice`, or an entry of its list, names. It may leave out the namespace. */
export function chosenTool(choice: Fields, toolbox: Toolbox): Offered | undefined {
  if (choice.type !== "function" && choice.type !== "custom") return undefined;
  const namesakes = choice.namespace ? [] : toolbox.offered.filter(({ address }) => address.name === choice.name);
  return toolbox.at(choice) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
}

export function allowedTools(entry: Fields, toolbox: Toolbox): Offered[] {
  if (entry.type === "namespace") return toolbox.offered.filter(({ address }) => address.namespace === entry.name);
  const tool = chosenTool(entry, toolbox);
  return tool ? [tool] : [];
}

export function readTools(toolbox: Toolbox): DeclaredTool[] {
  return toolbox.definitions.map(({ name, inputSchema }) => {
    const tool = toolbox.named(name);
    if (!tool) return { source: name, name };
    const hasOwnAddress = tool.isCustom || tool.group !== undefined;
    return { source: tool.fields, name, inputSchema, description: describe(tool, toolbox.textKey), hasOwnAddress };
  });
}

/** What the model is told of a tool when it sees neither its namespace nor a custom tool's own format. */
export function describe({ fields, group, isCustom }: Offered, textKey: string): string {
  const texts = [group?.description, fields.description];
  if (isCustom) {
    // Its description may forbid JSON, and its grammar may be all that tells of its format.
    const { syntax, definition } = fieldsOf(fields.format);
    const grammar = definition
      ? ` That text must follow this ${stringOf(syntax)} grammar:\n${stringOf(definition)}`
      : "";
    texts.push(`Here this tool is a function: put its whole raw text in the string "${textKey}".${grammar}`);
  }
  return texts.map(stringOf).filter(Boolean).join("\n\n");
}

export function writeRequest(body: Fields, plan: RequestPlan): Fields {
  const [instructions, ...items] = plan.history.messages;
  const { content } = fieldsOf(instructions);
  const withInput = withField(body, "input", inFormOf(body.input, items));
  const sent = content === body.instructions ? withInput : { ...withInput, instructions: textIn(content) };
  if (plan.prompted) return withoutTools(sent, plan.prompted.grammar);
  if (!plan.tools) return sent;
  const input = mapList(sent.input, (item) => (holdsTools(item) ? withPlannedTools(item, plan) : item));
  const offered = withField(withPlannedTools(sent, plan), "input", input);
  return withField(offered, "tool_choice", plan.keepsChoice ? "auto" : renamed(body.tool_choice, plan));
}

/** A request whose input was one string, or absent, keeps that form where it can. */
function inFormOf(given: unknown, items: readonly unknown[]): unknown {
  if (Array.isArray(given) || items.length > 1) return items;
  return fieldsOf(items[0]).content;
}

function withoutTools(body: Fields, schema: unknown): Fields {
  const bare = withoutFields(body, ["tools", "tool_choice", "parallel_tool_calls", "text"]);
  const input = Array.isArray(body.input) ? body.input.filter((item) => !holdsTools(fieldsOf(item))) : body.input;
  const text = withoutFields(fieldsOf(body.text), ["format"]);
  const wanted = schema ? { ...text, format: { type: "json_schema", name: "reply", schema, strict: false } } : text;
  return { ...bare, input, ...(Object.keys(wanted).length > 0 && { text: wanted }) };
}

/** `holder` is the request, a namespace, or an item that brings more tools. */
function withPlannedTools(holder: Fields, plan: RequestPlan): Fields {
  if (!Array.isArray(holder.tools)) return holder;
  const leftOut = new Set(plan.tools?.filter(({ isLeftOut }) => isLeftOut).map(({ declared }) => declared.source));
  const planned = plannedTools(holder.tools.map(fieldsOf), plan, (given, { name, inputSchema, declared }) => ({
    ...given,
    ...(name !== declared.name && { name }),
    ...(inputSchema !== declared.inputSchema && given.type !== "custom" && { parameters: inputSchema }),
  }));
  const tools = planned.flatMap((tool) => {
    if (tool.type !== "namespace") return leftOut.has(tool.type) ? [] : [tool];
    const group = withPlannedTools(tool, plan);
    return listOf(group.tools).length > 0 ? [group] : [];
  });
  return { ...holder, tools };
}

/** A tool choice, or an entry in its list, under the names that the server gets. */
function renamed(given: unknown, plan: RequestPlan): unknown {
  const choice = fieldsOf(given);
  if (choice.type === "function" && !choice.namespace)
    return { ...choice, name: sentName(stringOf(choice.name), plan) };
  return choice.tools ? { ...choice, tools: listOf(choice.tools).map((one) => renamed(one, plan)) } : given;
}
