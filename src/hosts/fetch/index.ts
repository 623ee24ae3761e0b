export type { RepairEvent } from "../../pipeline/events.js";
export { createRepairFetch, type RepairFetchOptions } from "./repair-fetch.js";
