import type { ToolDefinition } from "../base/tool.js";
import { type EventFacts, reportableName } from "../events/event.js";
import type { Settings } from "../options.js";
import type { AdaptationName } from "./adaptations/index.js";
import type { ModelMemory } from "./adaptations/memory.js";
import { refusalsIn } from "./adaptations/refusals.js";
import { type Planned, planRequest } from "./plan.js";
import { canBePrompted } from "./prompted/form.js";
import { isPromptedCallId } from "./prompted/ids.js";
import { REMINDER } from "./prompted/wording.js";
import type { TurnRequest } from "./request.js";
import type { RequestPlan, RequestView, SentTool } from "./view.js";

/** What a host knows of the server that a request goes to. */
export interface Server {
  readonly memory: ModelMemory;
  /** Its name or its address. */
  readonly name: string;
}

/** Ollama drops some keywords of a schema in silence, so no refusal would ever tell us. */
const OLLAMA = /ollama|:11434\b/i;
const FOR_OLLAMA = "basic-keywords";
const CANNOT_PROMPT =
  "The server has no tools. They would go in the prompt, but the request has one that the provider defines, such as web search. Leave that one out.";
const ABOUT_FORMAT = /response.?format|json.?schema/i;

/** The requests that we send for one of the client's. It plans each from what became of those before, and does no I/O. */
export class Attempts {
  private readonly adaptations = new Set<AdaptationName>();
  /** Those that the server's own words or its name led to. They hold for the model, and not just for this conversation. */
  private readonly forModel = new Set<AdaptationName>();
  /** The model printed its calls, now or earlier in this conversation. */
  private printsCalls = false;
  /** Changes that begin with this request, and that the model's memory won't show as new. */
  private readonly begun: AdaptationName[] = [];
  private readonly reported = new Set<unknown>();
  private reminder: string | undefined;
  private planned: Planned;

  /** A host that gives no `server` gets no adaptations. */
  constructor(
    readonly view: RequestView,
    private readonly settings: Settings,
    private readonly server?: Server,
  ) {
    if (server && !settings.observe) this.startFrom(server);
    this.planned = this.planWith(view);
  }

  /** The request to send now. */
  get plan(): RequestPlan {
    return this.settings.observe ? { history: this.view.history } : this.planned.plan;
  }

  /** The same attempt, for another reading of the same request. */
  planFor(view: RequestView): RequestPlan {
    return view === this.view ? this.plan : this.planWith(view).plan;
  }

  /** A request as this attempt sends it, which is what its response is judged against. */
  asSent(request: TurnRequest): TurnRequest {
    const { tools: sent, keepsChoice, prompted, history } = this.plan;
    if (!sent && !keepsChoice) return request;
    const byName = new Map(sent?.map((tool) => [tool.declared.name, tool]));
    const tools = request.tools.map((tool) => withSentForm(tool, byName.get(tool.name)));
    const form = {
      isSecondTry: this.reminder !== undefined,
      holdsForConversation: this.printsCalls,
      messages: history.messages,
    };
    return { ...request, tools, keepsChoice, prompted: prompted && form };
  }

  /** The events of the request side that have not been taken yet. A form that the user asked for is no adaptation. */
  takeNews(): Omit<EventFacts, "model">[] {
    const { applied, loop } = this.planned;
    const isAskedFor = (name: AdaptationName): boolean =>
      name === "prompted" && this.settings.promptedTools === "always";
    const news: Omit<EventFacts, "model">[] = applied
      .filter((name) => !isAskedFor(name))
      .map((reason) => ({ outcome: "adapted", reason }));
    if (loop)
      news.push({ outcome: "loop", tool: reportableName(loop.toolName), reason: loop.isStart ? "begins" : "goes-on" });
    return news.filter(({ reason }) => this.reported.size < this.reported.add(reason).size);
  }

  /** Whether it would make a difference to know that the server is Ollama. */
  get wouldAdaptToOllama(): boolean {
    return this.allows(FOR_OLLAMA) && !this.adaptations.has(FOR_OLLAMA) && this.planIfChanged(FOR_OLLAMA) !== undefined;
  }

  /** The next attempt is a second request. In the prompted form, only a reminder about a JSON answer keeps its own words. */
  askAgain(reminder: string, isAboutAnswer = false): void {
    const inForm = isAboutAnswer ? `${reminder}\n${REMINDER}` : REMINDER;
    this.reminder = this.plan.prompted && this.view.request.toolChoice !== "none" ? inForm : reminder;
    this.planned = this.planWith(this.view);
  }

  /** The server refused this attempt. Returns what the next one changes, which is nothing if we know no cure. */
  adaptTo(said: readonly string[]): AdaptationName[] {
    const refusals = refusalsIn(said);
    const hasNoTools = refusals.some(({ adaptations }) => adaptations.includes("prompted"));
    if (hasNoTools && this.allows("prompted") && !canBePrompted(this.view)) this.settings.reporter.warn(CANNOT_PROMPT);
    const news = refusals.flatMap(({ adaptations }) => adaptations.find((name) => this.tries(name)) ?? []);
    for (const name of news) this.forModel.add(name);
    if (news.length > 0 || !this.plan.prompted?.grammar || !this.tries("no-grammar")) return news;
    if (said.some((words) => ABOUT_FORMAT.test(words))) this.forModel.add("no-grammar");
    return ["no-grammar"];
  }

  /** The model has printed its call a second time. Says whether the next attempt is in the prompted form. */
  prompt(): boolean {
    if (!this.takesPrintedCallsAsASign || !this.tries("prompted")) return false;
    this.printsCalls = true;
    this.begun.push("prompted");
    return true;
  }

  /** A reply has named its server, as Ollama's do. */
  sawServer(name: string): void {
    if (!OLLAMA.test(name) || !this.allows(FOR_OLLAMA) || this.settings.observe) return;
    const news = this.server?.memory.learn([FOR_OLLAMA]) ?? [];
    if (news.length > 0 && this.wouldAdaptToOllama) this.begun.push(FOR_OLLAMA);
  }

  /** The server took this attempt. Returns the adaptations in it that are new for this model or this conversation. */
  accepted(): AdaptationName[] {
    const learnt = this.server?.memory.learn(this.planned.applied.filter((name) => this.forModel.has(name))) ?? [];
    return [...learnt, ...this.begun.splice(0)];
  }

  private get takesPrintedCallsAsASign(): boolean {
    const { recoverTools, leakedCalls, promptedTools } = this.settings;
    return promptedTools === "auto" && recoverTools === undefined && leakedCalls !== "off";
  }

  private startFrom({ memory, name: serverName }: Server): void {
    const { history, request } = this.view;
    if (OLLAMA.test(serverName)) this.forModel.add(FOR_OLLAMA);
    this.printsCalls =
      this.takesPrintedCallsAsASign && history.steps.some(({ call }) => isPromptedCallId(call.id, request.modelId));
    const isPrompted = this.printsCalls || this.settings.promptedTools === "always";
    for (const name of [...memory.recall(), ...this.forModel]) if (this.allows(name)) this.adaptations.add(name);
    if (isPrompted) this.adaptations.add("prompted");
  }

  private allows(name: AdaptationName): boolean {
    const { adaptRequests, promptedTools } = this.settings;
    const isOfPromptedForm = name === "prompted" || name === "no-grammar";
    return this.server !== undefined && (isOfPromptedForm ? promptedTools : adaptRequests) !== "off";
  }

  /** Each adaptation is tried once, and only if it changes the request. */
  private tries(name: AdaptationName): boolean {
    if (!this.allows(name) || this.adaptations.has(name)) return false;
    const planned = this.planIfChanged(name);
    if (!planned) return false;
    this.adaptations.add(name);
    this.planned = planned;
    // A reminder about the tool-calling interface is of no use where there is none.
    if (name === "prompted") this.reminder = undefined;
    return true;
  }

  private planIfChanged(name: AdaptationName): Planned | undefined {
    const adaptations = new Set(this.adaptations).add(name);
    const reminder = name === "prompted" ? undefined : this.reminder;
    const planned = planRequest(this.view, this.settings, { adaptations, reminder });
    return planned.applied.includes(name) ? planned : undefined;
  }

  private planWith(view: RequestView): Planned {
    return planRequest(view, this.settings, { adaptations: this.adaptations, reminder: this.reminder });
  }
}

function withSentForm(tool: ToolDefinition, sent: SentTool | undefined): ToolDefinition {
  if (!sent || (sent.name === tool.name && !sent.isLoosened)) return tool;
  return { ...tool, ...(sent.name !== tool.name && { sentAs: sent.name }), ...(sent.isLoosened && { isStrict: true }) };
}
