import { listOf } from "../http/fields.js";
import type { Wire } from "../http/wire.js";
import { MessagesEncoder } from "./encoder.js";
import { readHistory, withReminder } from "./history.js";
import { messagesOf, readRequest, writeRequest } from "./request.js";
import { errorBody } from "./shapes.js";
import { decodeWhole, encodeWhole } from "./whole.js";

/** Anthropic's Messages API. */
export const messages: Wire = {
  api: "messages",
  route: /\/messages\/?$/,
  needs: {
    inputTokens: "last",
    holds: "blocks",
    refuses: "name",
    runsCallsAfter: ["tool_use"],
    acceptsBlankInput: true,
  },
  isSentOnce: ({ mcp_servers }) => listOf(mcp_servers).length > 0,
  messagesOf,
  readHistory: ({ messages }) => readHistory(listOf(messages)),
  readRequest,
  writeRequest,
  withReminder: (request, reminder) => ({ ...request, messages: withReminder(listOf(request.messages), reminder) }),
  decodeWhole: (response, _request, text) => decodeWhole(response, text),
  encodeWhole,
  encoder: (request) => new MessagesEncoder(request),
  errorBody,
};
