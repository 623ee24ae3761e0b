import { chat } from "../../hosts/chat/index.js";
import { messages } from "../../hosts/messages/index.js";
import { responses } from "../../hosts/responses/index.js";

/** Only their readers are used, so none of them comes to remember anything. */
export const WIRES = { chat, messages, responses: responses({ plainTools: false }) };
