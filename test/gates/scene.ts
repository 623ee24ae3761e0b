// What a row of the table is, and what a host has to do with it.
import type { RepairEvent, ToolRepairOptions } from "../../src/index.js";

/** How a response ends. `unknown` is a reason that no table lists, and `missing` is no reason at all. */
export type Finish = "stop" | "tool-calls" | "length" | "content-filter" | "error" | "unknown" | "missing";

export interface Reply {
  reasoning?: string;
  text?: string;
  /** Each is a name and the raw text of its arguments. */
  calls?: [name: string, input: string][];
  /** Default: `tool-calls` when there are calls, and otherwise `stop`. */
  finish?: Finish;
  /** The stream reports an error, and then goes on to its finish reason. */
  errorPart?: boolean;
  /** The server answers with an error instead, which holds this text of a call that it could not use. */
  rejected?: string;
}

/** A request, and the model's reply to it. */
export interface Scene extends Reply {
  options?: ToolRepairOptions;
  toolChoice?: "none" | { toolName: string };
  /** The request asks for a JSON answer. */
  json?: boolean;
  /** What that answer must fit. Default: any JSON. */
  schema?: object;
  /** A call that ran earlier in the conversation. */
  ranBefore?: Call;
  /** The reply to every later request. Default: the first reply again. */
  next?: Reply;
  /** What a host needs for this scene, beyond what `needsOf` can tell. */
  needs?: Ability[];
}

export type Call = [name: string, input: unknown];

export interface Expected {
  /** The calls that reach a tool and fit its schema, in order. */
  runs: Call[];
  /** The text that the user sees, trimmed. */
  shows?: string;
  /** What a client gets by parsing that text, or `null` when it is not JSON. */
  answers?: unknown;
  requests?: number;
  /** One of the events, on hosts that take a listener. */
  reports?: Partial<RepairEvent>;
}

/** A scene that a gate stops, and the least change to it that gets through. */
export interface Gate extends Scene, Expected {
  gate: string;
  twin: Scene & Expected;
}

export interface Outcome {
  /** The calls that the host would hand to a tool that checks nothing. */
  calls: Call[];
  text: string;
  requests: number;
}

export type Ability =
  /** It sees the whole response: text, reasoning, the finish reason and every call. */
  | "response"
  /** It sees a call that the tool's validator accepts. */
  | "valid calls"
  /** It sees a call that the tool's validator rejects. */
  | "invalid calls"
  /** It is told `toolChoice` and the response format. */
  | "request"
  | "error parts"
  | "rejections"
  /** A second reply with no call can take the place of the first. */
  | "later answers"
  /** It is given the earlier messages. */
  | "history"
  | `finish ${Finish}`;

export interface Host {
  name: string;
  can: Ability[];
  /** Whether it can be given these options. Default: any. */
  takes?(options: ToolRepairOptions): boolean;
  /** It can't be given a listener. */
  isSilent?: boolean;
  play(scene: Scene): Promise<Outcome>;
  close?(): Promise<void>;
}

export const SEES_ALL: Ability[] = ["response", "valid calls", "invalid calls"];

export function finishOf({ finish, calls }: Reply): Finish {
  return finish ?? (calls?.length ? "tool-calls" : "stop");
}

/** The abilities of a host that has a name for each of these finishes. */
export function finishesIn(names: Partial<Record<Finish, unknown>>): Ability[] {
  return Object.keys(names).map((finish) => `finish ${finish}` as Ability);
}

export function needsOf(scene: Scene): Ability[] {
  const needs: Ability[] = [...(scene.needs ?? ["invalid calls"])];
  if (scene.text || scene.reasoning || !scene.calls) needs.push("response");
  if (scene.finish) needs.push(`finish ${scene.finish}`);
  if (scene.toolChoice || scene.json) needs.push("request");
  if (scene.errorPart) needs.push("error parts");
  if (scene.rejected !== undefined) needs.push("rejections");
  if (scene.ranBefore) needs.push("history");
  return needs;
}

/** Gives the model's replies in turn, and counts them. */
export function modelOf(scene: Scene) {
  const model = {
    requests: 0,
    reply(): Reply {
      if (++model.requests > 8) throw new Error("The host keeps asking.");
      return model.requests === 1 ? scene : (scene.next ?? scene);
    },
  };
  return model;
}

/** Text as it streams. */
export function pieces(text = ""): string[] {
  return text.match(/.{1,11}/gsu) ?? [];
}

/** Nothing comes back for text that isn't JSON. */
export function parsed(text: string) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
