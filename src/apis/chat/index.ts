import { listOf, offersHostedMcp } from "../http/fields.js";
import type { Wire } from "../http/wire.js";
import { ChatEncoder } from "./encoder.js";
import { readHistory, withReminder } from "./history.js";
import { readRequest, writeRequest } from "./request.js";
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
  readHistory: ({ messages }) => readHistory(listOf(messages)),
  readRequest,
  writeRequest,
  withReminder: (request, reminder) => ({ ...request, messages: withReminder(listOf(request.messages), reminder) }),
  decodeWhole,
  encodeWhole,
  encoder: (request) => new ChatEncoder(request),
  errorBody,
};
