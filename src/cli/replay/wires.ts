import { chat } from "../../apis/chat/index.js";
import { messages } from "../../apis/messages/index.js";
import { responses } from "../../apis/responses/index.js";

/** Only their readers are used, so none of them comes to remember anything. */
export const WIRES = { chat, messages, responses: responses({ plainTools: false }) };
