import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { createProtocolConnection } from "vscode-languageserver/node";

const DEADLINE_MS = 180_000;
const LANGUAGE_SERVER = [join(import.meta.dirname, "../dist/driftlens.js"), "lsp", "--stdio"];
const HEAP_GAUGE = `process.on("message", () => { gc(); gc(); process.send(process.memoryUsage()); })`;

export const DRIFTLENS = { command: [process.execPath, ...LANGUAGE_SERVER], settings: {} };

/** Under a heap of 1 GB, and able to say how much of it is in use. */
export const GAUGED = {
  command: [
    process.execPath,
    "--max-old-space-size=1024",
    "--expose-gc",
    `--import=data:text/javascript,${encodeURIComponent(HEAP_GAUGE)}`,
    ...LANGUAGE_SERVER,
  ],
  settings: {},
  isGauged: true,
};

export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs `work` in a temporary folder that holds `files`, given by name. */
export async function inFolder(files, work) {
  const folder = mkdtempSync(join(tmpdir(), "driftlens-bench-"));
  try {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), text);
    }
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Starts a language server on `folder`, and gives `work` an editor that talks to it. Fails if the server dies. */
export async function withEditor({ command: [program, ...words], settings, isGauged }, folder, work) {
  const started = performance.now();
  // Extra certificates slow Node's start, and no server here connects to anything.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, KUBECONFIG: join(folder, "no-kubeconfig") };
  const server = spawn(program, words, { env, stdio: ["pipe", "pipe", "inherit", ...(isGauged ? ["ipc"] : [])] });
  const exited = once(server, "exit");
  const connection = createProtocolConnection(server.stdout, server.stdin);
  const listeners = new Map();
  connection.onNotification("textDocument/publishDiagnostics", (push) => listeners.get(push.uri)?.(push));
  connection.onRequest((method, params) =>
    method === "workspace/configuration" ? params.items.map(({ section }) => settings[section] ?? null) : null,
  );
  connection.listen();

  const editor = {
    sinceSpawn: () => performance.now() - started,
    open: (name, text) => openDocument(connection, listeners, pathToFileURL(join(folder, name)).href, text),
    /** After a collection. Large texts lie outside the heap, so they are added. */
    async megabytes() {
      server.send("measure");
      const [{ heapUsed, external }] = await once(server, "message");
      return (heapUsed + external) / 2 ** 20;
    },
  };
  const session = async () => {
    const rootUri = pathToFileURL(folder).href;
    const workspaceFolders = [{ uri: rootUri, name: "bench" }];
    const capabilities = { workspace: { configuration: true }, textDocument: { publishDiagnostics: {} } };
    await connection.sendRequest("initialize", { processId: process.pid, rootUri, workspaceFolders, capabilities });
    await connection.sendNotification("initialized", {});
    return work(editor);
  };
  const died = exited.then(([code, signal]) => Promise.reject(new Error(`The server ended: ${signal ?? code}.`)));
  const deadline = setTimeout(() => server.kill(), DEADLINE_MS);
  try {
    return await Promise.race([session(), died]);
  } finally {
    clearTimeout(deadline);
    connection.dispose();
    server.kill();
    await exited;
  }
}

function openDocument(connection, listeners, uri, text) {
  let version = 1;
  const notify = (method, params) => void connection.sendNotification(`textDocument/${method}`, params);
  /** The diagnostics of the present version. */
  const verdict = () =>
    new Promise((resolve) =>
      listeners.set(uri, (push) => (push.version ?? version) === version && resolve(push.diagnostics)),
    );
  notify("didOpen", { textDocument: { uri, languageId: "yaml", version, text } });
  return {
    opened: verdict(),
    edit(start, typed, end = start) {
      const range = { start, end };
      notify("didChange", { textDocument: { uri, version: ++version }, contentChanges: [{ range, text: typed }] });
      return verdict();
    },
    ask: (method, position) => connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, position }),
    close() {
      listeners.delete(uri);
      notify("didClose", { textDocument: { uri } });
    },
  };
}

/** The end of the line that matches, from the middle of the text on. */
export function lineEnd(text, pattern) {
  const lines = text.split("\n");
  const line = lines.findIndex((each, i) => i >= lines.length / 2 && pattern.test(each));
  return { line, character: lines[line].length };
}

/** Types at `place` and takes it back, by turns. Each edit is timed to its diagnostics, which must be right. */
export async function editTimes(document, place, { typed, isFault }, edits) {
  const faultsIn = (diagnostics) => diagnostics.filter(({ severity }) => severity <= 2).length;
  const before = faultsIn(await document.opened);
  const lines = typed.split("\n");
  const end = { line: place.line + lines.length - 1, character: lines.at(-1).length };
  if (lines.length === 1) end.character += place.character;
  const times = [];
  for (let i = 0; i < edits; i++) {
    const isTyping = i % 2 === 0;
    const start = performance.now();
    const found = await (isTyping ? document.edit(place, typed) : document.edit(place, "", end));
    times.push(performance.now() - start);
    if (faultsIn(found) > before !== (isTyping && isFault))
      throw new Error(`Wrong verdict on ${JSON.stringify(typed)}: ${JSON.stringify(found.slice(0, 2))}`);
  }
  return times;
}
