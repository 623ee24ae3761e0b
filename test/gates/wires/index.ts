import { chat } from "./chat.js";
import { messages } from "./messages.js";
import { responses } from "./responses.js";
import type { Wire } from "./wire.js";

/** Every host that works on HTTP is tested on each of these. */
export const WIRES: Wire[] = [chat, messages, responses];
