import type { Task } from "../task.js";
import { calendarTasks } from "./calendar.js";
import { codeTasks } from "./code.js";
import { filesTasks } from "./files.js";
import { noToolTasks } from "./no-tool.js";
import { shopTasks } from "./shop.js";
import { trackerTasks } from "./tracker.js";

const TOOL_TASKS = [...filesTasks, ...codeTasks, ...trackerTasks, ...calendarTasks, ...shopTasks];
export const TASKS = [...TOOL_TASKS, ...noToolTasks(TOOL_TASKS)];

/** Every other task, so that each half has as many from each set of tools. Nothing is tuned on the published one. */
export const HALVES: Record<string, Task[]> = {
  all: TASKS,
  tuning: TASKS.filter((_, index) => index % 2 === 0),
  published: TASKS.filter((_, index) => index % 2 === 1),
};
