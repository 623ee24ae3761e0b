// Compiled to CommonJS under TypeScript's node10 resolution, so each entry has to bring its types.
import { toolRepair } from "ai-sdk-tool-repair";
import { createCallRepair } from "ai-sdk-tool-repair/core";
import { apply } from "ai-sdk-tool-repair/dsh";
import { createRepairFetch } from "ai-sdk-tool-repair/fetch";
import { fileLog } from "ai-sdk-tool-repair/node";
import plugin from "ai-sdk-tool-repair/server";

export const ENTRIES = [toolRepair, createCallRepair, createRepairFetch, fileLog, apply, plugin.server];

// @ts-expect-error There is no such mode.
({ leakedCalls: "run" }) satisfies Parameters<typeof createRepairFetch>[0];
