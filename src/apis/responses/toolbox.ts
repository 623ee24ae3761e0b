// The tools of one request. The API names a tool by two fields, and the pipeline by one.
import type { ToolCall, ToolDefinition } from "../../base/tool.js";
import { plainNames } from "../../request/plain-names.js";
import { type Fields, fieldsOf, listOf, parseFields, stringOf } from "../http/fields.js";

export interface Offered {
  /** As the request declares it. */
  readonly fields: Fields;
  /** The namespace that it is declared in. */
  readonly group: Fields | undefined;
  /** The fields that the client needs in a call to it. */
  readonly address: { readonly name: string; readonly namespace?: string };
  readonly isCustom: boolean;
  /** Its name in the pipeline. */
  readonly toolName: string;
}

/** Where a custom tool's text stands when the tool is offered as a function. */
export const PLAIN_KEY = "input";
/** Where it stands otherwise. No model writes this key, so a function call to such a tool is never taken as sound. */
const RAW_KEY = "#text";
/** A function that declares no parameters takes none. */
const NO_PARAMETERS = { type: "object", properties: {} };

export function textSchema(key: string): Fields {
  return { type: "object", properties: { [key]: { type: "string" } }, required: [key], additionalProperties: false };
}

/** Whether an item of the input brings more tools. */
export function holdsTools({ type }: Fields): boolean {
  return type === "additional_tools" || type === "tool_search_output";
}

export class Toolbox {
  readonly offered: Offered[] = [];
  readonly definitions: readonly ToolDefinition[];
  readonly textKey: string;
  private readonly byAddress = new Map<string, Offered>();
  private readonly byToolName = new Map<string, Offered>();
  private readonly plainNames: ReadonlyMap<Offered, string>;
  private readonly byPlainName: ReadonlyMap<string, Offered>;
  /** The types of the tools that the API itself defines, such as `web_search`. */
  private readonly builtIn = new Set<string>();

  /** With `isPlain`, the server is offered every tool as a function with one name. */
  constructor(
    private readonly request: Fields,
    readonly isPlain: boolean,
  ) {
    this.textKey = isPlain ? PLAIN_KEY : RAW_KEY;
    const holders = [request, ...listOf(request.input).map(fieldsOf).filter(holdsTools)];
    const tools = holders.flatMap((holder) => listOf(holder.tools).map(fieldsOf));
    for (const tool of tools) if (tool.type !== "namespace") this.add(tool, undefined);
    for (const group of tools.filter(({ type }) => type === "namespace")) {
      for (const tool of listOf(group.tools)) this.add(fieldsOf(tool), group);
    }
    this.plainNames = isPlain ? plainNamesOf(this.offered) : new Map();
    this.byPlainName = new Map([...this.plainNames].map(([tool, name]) => [name, tool]));
    const builtIn = [...this.builtIn].filter((name) => !this.byToolName.has(name)).map((name) => ({ name }));
    this.definitions = [...this.offered.map((tool) => this.definitionOf(tool)), ...builtIn];
  }

  named(toolName: string): Offered | undefined {
    return this.byToolName.get(toolName);
  }

  /** The tool that a call's `namespace` and `name` are exactly those of. */
  at({ namespace, name }: Fields): Offered | undefined {
    return this.byAddress.get(addressKey(namespace, name));
  }

  plainNameOf(tool: Offered): string {
    return this.plainNames.get(tool) ?? tool.toolName;
  }

  /** A call's name for the pipeline. It is an offered tool's only if the call needs no repair to reach that tool. */
  nameOf(call: Fields): string {
    const [namespace, name] = [stringOf(call.namespace), stringOf(call.name)];
    const tool = this.at(call) ?? (namespace === "" ? this.byPlainName.get(name) : undefined);
    if (tool) return tool.toolName;
    const joined = joinedName(namespace, name);
    // The client would not know the tool by our joined name. The space makes that a fault like any other in a name.
    return this.byToolName.has(joined) ? `${joined} ` : joined;
  }

  /** A call as the pipeline reads it. */
  read(call: Fields): ToolCall {
    const { type, input, arguments: given = "" } = call;
    const value = type === "custom_tool_call" ? { [this.textKey]: stringOf(input) } : (given ?? "");
    return { toolName: this.nameOf(call), input: typeof value === "string" ? value : JSON.stringify(value) };
  }

  /** `item` as the client must get it to make this call. */
  write(item: Fields, { toolName, input }: ToolCall): Fields {
    const { namespace: _namespace, arguments: _arguments, input: _input, ...rest } = item;
    const tool = this.named(toolName);
    const isAsItCame = !tool && toolName === this.nameOf(item);
    const address = tool?.address ?? (isAsItCame ? addressIn(item) : { name: toolName.trim() });
    const text = tool?.isCustom || item.type === "custom_tool_call" ? this.textIn(input) : undefined;
    return text === undefined
      ? { ...rest, type: "function_call", ...address, arguments: input }
      : { ...rest, type: "custom_tool_call", ...address, input: text };
  }

  /** Whether a call is for us to check. */
  checks(call: Fields): boolean {
    if (fieldsOf(call.caller).type === "program") return false;
    if (this.at(call)) return call.type === "function_call";
    if (call.type === "custom_tool_call") return !this.hidesTools;
    if (call.type !== "function_call") return false;
    if (this.byPlainName.has(stringOf(call.name))) return true;
    const mayBeDeferred = this.builtIn.has("tool_search") && Boolean(call.namespace) && !this.isPartlyKnown(call);
    return !this.hidesTools && !mayBeDeferred;
  }

  /** The server may know tools that the request doesn't show, so a name that we don't know may be right. */
  private get hidesTools(): boolean {
    const { prompt, previous_response_id: previous, conversation } = this.request;
    return Boolean(prompt || (this.builtIn.has("tool_search") && (previous || conversation)));
  }

  /** Whether an offered tool has the call's name, or its namespace. */
  private isPartlyKnown({ name, namespace }: Fields): boolean {
    return this.offered.some(({ address }) => address.name === name || address.namespace === namespace);
  }

  private textIn(input: string): string | undefined {
    const fields = parseFields(input) ?? {};
    const text = fields[this.textKey];
    return typeof text === "string" && Object.keys(fields).length === 1 ? text : undefined;
  }

  private add(fields: Fields, group: Fields | undefined): void {
    const { type = "function" } = fields;
    const [namespace, name] = [stringOf(group?.name), stringOf(fields.name)];
    if (type !== "function" && type !== "custom") this.builtIn.add(stringOf(type));
    else if (name !== "" && !this.at({ namespace, name })) {
      let prefix = namespace === "" ? "" : `${namespace}__`;
      // Two tools may join to one name. These stay apart, and a name that could mean either still ties.
      while (this.byToolName.has(prefix + name)) prefix += "_";
      const address = namespace === "" ? { name } : { namespace, name };
      const tool = { fields, group, address, isCustom: type === "custom", toolName: prefix + name };
      this.offered.push(tool);
      this.byAddress.set(addressKey(namespace, name), tool);
      this.byToolName.set(tool.toolName, tool);
    }
  }

  private definitionOf({ toolName: name, address, isCustom, fields }: Offered): ToolDefinition {
    // A note must not tell the model of a namespace that it was never shown.
    const namespace = this.isPlain ? undefined : address.namespace;
    const takes = isCustom
      ? { inputSchema: textSchema(this.textKey), textKey: this.textKey }
      : { inputSchema: fields.parameters ?? NO_PARAMETERS };
    return { name, namespace, ...takes };
  }
}

/** A tool outside a namespace keeps its own name. */
function plainNamesOf(tools: readonly Offered[]): Map<Offered, string> {
  const namesOf = (isGrouped: boolean): string[] =>
    tools.filter(({ group }) => Boolean(group) === isGrouped).map(({ toolName }) => toolName);
  const names = plainNames(namesOf(true), namesOf(false));
  return new Map(tools.map((tool) => [tool, names.get(tool.toolName) ?? tool.toolName]));
}

/** With a dot, since chat templates put every tool in a namespace such as `functions`, which is known by its dot. */
function joinedName(namespace: string, name: string): string {
  const holdsNamespace = name.startsWith(namespace) && /^(?:__|[.:/])/.test(name.slice(namespace.length));
  return namespace === "" || holdsNamespace ? name : `${namespace}.${name}`;
}

function addressKey(namespace: unknown, name: unknown): string {
  return `${stringOf(namespace)}\n${stringOf(name)}`;
}

function addressIn({ namespace, name }: Fields): Fields {
  return namespace === undefined ? { name } : { namespace, name };
}
