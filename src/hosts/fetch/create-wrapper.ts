import { chat } from "../../apis/chat/index.js";
import type { Wire } from "../../apis/http/wire.js";
import { Wrapper } from "../../apis/http/wrapper.js";
import { messages } from "../../apis/messages/index.js";
import { responses } from "../../apis/responses/index.js";
import { BOOLEAN, type Check, listOf } from "../../base/option-checks.js";
import type { ToolRepairOptions } from "../../options.js";
import { Pipeline } from "../../pipeline.js";

export const APIS = ["chat", "messages", "responses"] as const;

/** The options of every host that sees HTTP. */
export interface WrapperOptions extends ToolRepairOptions {
  /** The APIs to repair. Requests to the others pass through. Default: all. */
  apis?: readonly (typeof APIS)[number][];
  /** On the Responses API, offer namespaced and custom tools as plain functions, for a server that drops them. Default: `false`. */
  plainTools?: boolean;
}

const WRAPPER_CHECKS: Record<Exclude<keyof WrapperOptions, keyof ToolRepairOptions>, Check> = {
  apis: listOf(APIS.map((api) => `"${api}"`).join(", "), (api) => APIS.some((known) => known === api)),
  plainTools: BOOLEAN,
};

/** `extra` names the options that the host adds, and `print` shows a warning. */
export function createWrapper(
  options: WrapperOptions,
  extra: Record<string, Check> = {},
  print?: (message: string) => unknown,
): Wrapper {
  const pipeline = new Pipeline(options, { ...WRAPPER_CHECKS, ...extra });
  const wires: readonly Wire[] = [
    chat,
    messages,
    responses({ plainTools: options.plainTools === true && !pipeline.settings.observe }),
  ];
  const apis: readonly string[] = options.apis ?? APIS;
  return new Wrapper(
    pipeline,
    wires.filter(({ api }) => apis.includes(api)),
    print,
  );
}
