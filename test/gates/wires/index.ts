import { chat } from "./chat.js";
import { responses } from "./responses.js";
import type { Wire } from "./wire.js";

/** Every host that works on HTTP is tested on each of these. */
export const WIRES: Wire[] = [chat, responses];
