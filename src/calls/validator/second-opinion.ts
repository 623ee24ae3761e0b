export type { Asking, Question } from "./question.js";
