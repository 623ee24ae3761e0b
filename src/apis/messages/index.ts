import { listOf } from "../http/fields.js";
import type { Wire } from "../http/wire.js";
import { MessagesEncoder } from "./encoder.js";
import { readHistory } from "./history.js";
import { messagesOf, readRequest, readTools, writeRequest } from "./request.js";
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
  readHistory,
  readRequest,
  readTools,
  writeRequest: (request, plan) => (plan ? writeRequest(request, plan) : request),
  decodeWhole: (response, _request, text) => decodeWhole(response, text),
  encodeWhole,
  encoder: (request) => new MessagesEncoder(request),
  errorBody,
};
