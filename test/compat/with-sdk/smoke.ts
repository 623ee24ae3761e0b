// One check of the main entry that needs no test runner and no Node API, for other runtimes and loaders.
import { createAgent, DONE, leaked, MODES } from "./agent.js";

const EXPECTED = JSON.stringify({ ran: [{ path: "a.txt", limit: 5 }, { path: "b.txt" }], notes: 2 });

/** Resolves to the modes in which a call was repaired and another recovered, and throws if one goes wrong. */
export async function repairAndRecover(): Promise<string> {
  const faulty = { calls: [{ name: "read_file", input: '{"file_path":"a.txt","limit":"5",}' }] };
  const passed = [];
  for (const [mode, run] of Object.entries(MODES)) {
    const script = [faulty, { text: leaked({ path: "b.txt" }) }, DONE];
    const { options, ran, results } = createAgent(script, { middleware: { leakedCalls: "recover" } });
    await run(options);
    const outcome = JSON.stringify({ ran, notes: results().filter((one) => one.startsWith("<repair_note>")).length });
    if (outcome !== EXPECTED) throw new Error(`${mode} gave ${outcome}`);
    passed.push(mode);
  }
  return passed.join(" and ");
}
