export type { RepairEvent } from "../../events/event.js";
export { createRepairFetch, type RepairFetchOptions } from "./repair-fetch.js";
