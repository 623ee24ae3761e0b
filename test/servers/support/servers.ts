import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { vi } from "vitest";
import { mustExec } from "../../real-hosts/support/exec.js";
import { installed, installFromPyPI } from "../../real-hosts/support/install.js";

const beside = (file: string): string => fileURLToPath(new URL(file, import.meta.url));

export interface RealServer {
  /** The name that its users give the provider. */
  readonly name: string;
  readonly url: string;
  stop(): Promise<void>;
}

/** The one call that Ollama's model `no-tools` makes, in the prompted form. Every other model says "Done." */
export const PROMPTED_CALL = { tool: "read_file", arguments: { path: "a.txt" } };

const MESSAGES = "{{ range .Messages }}<|{{ .Role }}|>{{ .Content }}{{ end }}<|assistant|>";
const OLLAMA_MODELS = [
  { name: "tiny", reply: "Done.", template: `{{ range .Tools }}{{ json . }}{{ end }}${MESSAGES}` },
  { name: "no-tools", reply: JSON.stringify({ calls: [PROMPTED_CALL] }), template: MESSAGES },
];

export async function startLlamaCpp(): Promise<RealServer> {
  const { bin, home, port } = await prepare("llama.cpp", "9222");
  const model = await tinyModel(join(home, "tiny.gguf"), "Done.");
  const args = ["-m", model, "--offline", "--host", "127.0.0.1", "--port", port, "-t", "1", "-np", "1"];
  const template = ["--jinja", "--chat-template-file", beside("template.jinja")];
  return start("llama", join(bin, "llama-server"), [...args, ...template], { HOME: home }, port);
}

export async function startOllama(): Promise<RealServer> {
  const { bin, home, port } = await prepare("ollama", "0.24.0");
  const env = { HOME: home, OLLAMA_HOST: `127.0.0.1:${port}`, OLLAMA_NO_CLOUD: "1" };
  const server = await start("ollama", join(bin, "ollama"), ["serve"], env, port);
  try {
    for (const { name, reply, template } of OLLAMA_MODELS) {
      const model = await tinyModel(join(home, `${name}.gguf`), reply);
      const file = join(home, "Modelfile");
      writeFileSync(file, `FROM ${model}\nTEMPLATE """${template}"""\nPARAMETER num_thread 1\n`);
      await mustExec(join(bin, "ollama"), ["create", name, "-f", file], { env });
    }
  } catch (error) {
    await server.stop();
    throw error;
  }
  return server;
}

/** Each has its own environment. In a shared one, Ollama loads llama.cpp's copy of ggml and crashes. */
async function prepare(name: string, version: string) {
  const spec = `${name}=${version}=cpu*`;
  const dir = await installed(name, spec, (dir) =>
    mustExec("micromamba", ["create", "-y", "-p", join(dir, "env"), "--override-channels", "-c", "conda-forge", spec]),
  );
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const port = String((probe.address() as AddressInfo).port);
  await once(probe.close(), "close");
  return { bin: join(dir, "env", "bin"), home: mkdtempSync(join(tmpdir(), "server-")), port };
}

async function tinyModel(file: string, reply: string): Promise<string> {
  const python = join(await installFromPyPI("gguf", "gguf==0.17.1"), "bin", "python");
  await mustExec(python, [beside("tiny-model.py"), file, reply]);
  return file;
}

async function start(name: string, command: string, args: string[], env: { HOME: string }, port: string) {
  const child = spawn(command, args, { env, stdio: "ignore" });
  const closed = once(child, "close");
  const url = `http://127.0.0.1:${port}/v1`;
  const stop = async (): Promise<void> => {
    child.kill();
    await closed;
    rmSync(env.HOME, { recursive: true });
  };
  const isUp = async (): Promise<boolean> => (await fetch(`${url}/models`).catch(() => undefined))?.ok === true;
  try {
    await vi.waitUntil(isUp, { timeout: 120_000, interval: 200 });
  } catch {
    await stop();
    throw new Error(`${command} didn't start. Run it to see why.`);
  }
  return { name, url, stop };
}
