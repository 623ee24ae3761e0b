import { History } from "../../request/history/history.js";
import { listOf, offersHostedMcp } from "../http/fields.js";
import type { Wire } from "../http/wire.js";
import { ChatEncoder } from "./encoder.js";
import { chatHistory } from "./history.js";
import { readRequest, readTools, writeRequest } from "./request.js";
import { errorBody } from "./shapes.js";
import { decodeWhole, encodeWhole } from "./whole.js";

/** OpenAI's chat-completions API. */
export const chat: Wire = {
  api: "chat",
  route: /\/chat\/completions\/?$/,
  needs: {
    inputTokens: "last",
    holds: "arguments",
    refuses: "bad-json-or-name",
    runsCallsAfter: ["tool_calls", "function_call"],
  },
  isSentOnce: offersHostedMcp,
  messagesOf: ({ messages }) => (Array.isArray(messages) ? messages : undefined),
  readHistory: ({ messages }) => new History(chatHistory, listOf(messages)),
  readRequest,
  readTools,
  writeRequest: (request, plan) => (plan ? writeRequest(request, plan) : request),
  decodeWhole,
  encodeWhole,
  encoder: (request) => new ChatEncoder(request),
  errorBody,
};
