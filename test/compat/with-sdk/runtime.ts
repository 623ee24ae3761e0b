// A program for any runtime that has Node's APIs: it loads every entry, and runs agent loops.
import "ai-sdk-tool-repair/core";
import "ai-sdk-tool-repair/dsh";
import "ai-sdk-tool-repair/fetch";
import "ai-sdk-tool-repair/node";
import "ai-sdk-tool-repair/server";
import { repairAndRecover } from "./smoke.js";

repairAndRecover().then(console.log);
