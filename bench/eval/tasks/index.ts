import type { Task } from "../task.js";
import { calendarTasks } from "./calendar.js";
import { codeTasks } from "./code.js";
import { filesTasks } from "./files.js";
import { shopTasks } from "./shop.js";
import { trackerTasks } from "./tracker.js";

export const TASKS = [...filesTasks, ...codeTasks, ...trackerTasks, ...calendarTasks, ...shopTasks];

/** Every other task, so that each half has six from each set of tools. Nothing is tuned on the published one. */
export const HALVES: Record<string, Task[]> = {
  all: TASKS,
  tuning: TASKS.filter((_, index) => index % 2 === 0),
  published: TASKS.filter((_, index) => index % 2 === 1),
};
