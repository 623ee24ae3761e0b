import { type Fields, offersHostedMcp } from "../http/fields.js";
import type { Wire } from "../http/wire.js";
import { ResponsesDecoder } from "./decoder.js";
import { type EncoderContext, ResponsesEncoder } from "./encoder.js";
import { messagesOf, readHistory, refersToStored } from "./history.js";
import { Links } from "./links.js";
import { withPlainTools } from "./plain-tools.js";
import { readRequest, readTools, writeRequest } from "./request.js";
import { errorBody, isStored } from "./shapes.js";
import { StoredResponses } from "./stored.js";
import { Toolbox } from "./toolbox.js";

/** OpenAI's Responses API. Each wire has its own memory of the responses that it has changed. */
export function responses({ plainTools }: { readonly plainTools: boolean }): Wire {
  return wireFor("", new Links(), plainTools);
}

function wireFor(owner: string, links: Links, plainTools: boolean): Wire {
  const stored = new StoredResponses(links, owner);
  const known = new WeakMap<Fields, EncoderContext>();
  const read = (given: Fields): EncoderContext => {
    const asked = known.get(given) ?? readAnew(given);
    known.set(given, asked);
    return asked;
  };
  const readAnew = (given: Fields): EncoderContext => {
    const request = stored.complete(given);
    return {
      request,
      toolbox: new Toolbox(request, plainTools),
      onChange: (difference) => stored.remember(request, difference),
    };
  };

  return {
    api: "responses",
    route: /\/responses\/?$/,
    needs: {
      inputTokens: "last",
      holds: "blocks",
      refuses: "bad-json-or-name",
      runsCallsAfter: ["completed"],
      wholeNumbers: true,
    },
    // A stream's id has gone out before we ask again, so only a call's id can lead back to the response that was stored.
    countsOnlyCalls: (given) => given.stream === true && isStored(given),
    forOwner: (other) => wireFor(other, links, plainTools),
    isSentOnce: (given) => Boolean(given.conversation) || offersHostedMcp(given),
    messagesOf(given) {
      const isRequest = typeof given.input === "string" || Array.isArray(given.input) || Boolean(given.prompt);
      // A background response is fetched or resumed by other routes, which would give it as the server has it.
      return isRequest && !given.background ? messagesOf(read(given).request) : undefined;
    },
    readHistory: (given) => readHistory(read(given).request, read(given).toolbox),
    readRequest: (given) => readRequest(given, read(given).toolbox),
    readTools: (given) => readTools(read(given).toolbox),
    isHistoryStored: (given) => refersToStored(read(given).request),
    writeRequest(given, plan) {
      const { request, toolbox } = read(given);
      const own = plan ? writeRequest(request, plan) : request;
      return plainTools ? withPlainTools(own, toolbox) : own;
    },
    decodeWhole(response, given) {
      const isFinished =
        Array.isArray(response.output) && response.status !== "queued" && response.status !== "in_progress";
      return isFinished ? [new ResponsesDecoder(read(given).toolbox).whole(response)] : undefined;
    },
    encodeWhole([parts = []], given) {
      const encoder = new ResponsesEncoder(read(given), false);
      encoder.encode(parts);
      return encoder.final ?? {};
    },
    encoder: (given) => new ResponsesEncoder(read(given), true),
    errorBody,
  };
}
