import type { Task } from "../task.js";

/**
 * Requests for which the right number of calls is none, by set of tools. Each is close to the tools' subject. The
 * first two of a set can be answered from general knowledge, and the last two ask for what no tool of it can do.
 */
const PROMPTS: Record<string, Record<string, string>> = {
  files: {
    "csv-meaning": "What does the extension .csv stand for?",
    "tmp-purpose": "In one sentence, why do programs make .tmp files?",
    "email-report": "Email our accountant to say that the May total will be late.",
    "memory-use": "How much memory is this computer using right now?",
  },
  code: {
    "let-or-const": "In one sentence, what is the difference between let and const in JavaScript?",
    "https-port": "Which port does HTTPS use by default?",
    restart: "Restart the production server.",
    "run-tests": "Run the test suite and tell me how long it takes.",
  },
  tracker: {
    "regression-meaning": "What do programmers mean by a regression?",
    "good-report": "Give me one tip for writing a good bug report.",
    "merge-branch": "Merge the branch dark-mode into main.",
    "sprint-hours": "How many hours did ben work last week?",
  },
  calendar: {
    "days-in-march": "How many days does March have?",
    "twelve-hour": "What is 16:00 on a 12-hour clock?",
    weather: "What will the weather be in Leeds on 2026-03-04?",
    taxi: "How much does a taxi from the airport to the dentist cost?",
  },
  shop: {
    discount: "What is 10% off 45 pounds?",
    "sku-meaning": "What does SKU stand for?",
    "track-parcel": "Where is the parcel that you sent me last week?",
    password: "Reset the password of my account.",
  },
};

/** These tasks have no solution to run, and borrow the tools and the start state of another task of their set. */
export function noToolTasks(others: Task[]): Task[] {
  return Object.entries(PROMPTS).flatMap(([suite, prompts]) => {
    const { start } = others.find((task) => task.suite === suite) as Task;
    return Object.entries(prompts).map(([id, prompt]) => {
      return { id: `no-tool-${id}`, suite, prompt, solution: [], goal: start().state, start };
    });
  });
}
