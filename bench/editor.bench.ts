import { setTimeout as sleep } from "node:timers/promises";
import { chart, configMap, crd, deployments, largeChart, list, repository, wideDeployment } from "./editor-files.ts";
import { peerFiles, peerIn } from "./editor-peer.ts";
import { DRIFTLENS, editTimes, inFolder, lineEnd, percentile, timed, withEditor } from "./editor-probe.ts";

const REPLICAS = /replicas: \d+$/;
const WRONG_TYPE = { typed: "x", isFault: true };
const HARMLESS = { typed: " # note", isFault: false };
const HALF_TYPED = { typed: '\n  "half', isFault: true };

/** Our figure, and where the peer is at hand, its figure and the ratio. */
async function sideBySide({ work, target, share }, files, measure) {
  return inFolder({ ...files, ...peerFiles() }, async (folder) => {
    const ours = await measure(DRIFTLENS, folder);
    const rows = [{ work, measured: ours, unit: "ms", target }];
    const peer = peerIn(folder);
    if (!peer) return rows;
    const theirs = await measure(peer, folder);
    return [
      ...rows,
      { work: `${work}: yaml-language-server`, measured: theirs, unit: "ms" },
      { work: `${work}, against yaml-language-server`, measured: ours / theirs, unit: "times", target: share },
    ];
  });
}

function start() {
  const text = deployments(200);
  const row = { work: "start to first diagnostics, 200 lines", share: 0.333 };
  return sideBySide(row, { "app.yaml": text }, async (server, folder) => {
    const once = (editor) => editor.open("app.yaml", text).opened.then(editor.sinceSpawn);
    const times = [];
    while (times.length < 5) times.push(await withEditor(server, folder, once));
    return percentile(times, 0.5);
  });
}

function manyDocuments() {
  const text = deployments(50_000);
  const row = { work: "edit to diagnostics, 50,000 lines in many documents, p95", target: 30, share: 0.05 };
  return sideBySide(row, { "app.yaml": text }, (server, folder) =>
    withEditor(server, folder, async (editor) =>
      percentile(await editTimes(editor.open("app.yaml", text), lineEnd(text, REPLICAS), WRONG_TYPE, 30), 0.95),
    ),
  );
}

/** The worst of three ways of typing, each in a fresh server. */
function oneDocument(title, files, name, pattern, mistake = WRONG_TYPE, target = 50) {
  return inFolder(files, async (folder) => {
    const place = lineEnd(files[name], pattern);
    let worst = 0;
    for (const typing of [mistake, HARMLESS, HALF_TYPED]) {
      const type = (editor) => editTimes(editor.open(name, files[name]), place, typing, 40);
      worst = Math.max(worst, percentile(await withEditor(DRIFTLENS, folder, type), 0.95));
    }
    return { work: `edit to diagnostics, ${title} of 5,000 lines, p95`, measured: worst, unit: "ms", target };
  });
}

/** Asks from the moment that a file is opened until its diagnostics come, which is when the index is done. */
async function whileIndexing(editor, text, method) {
  const document = editor.open("app.yaml", text);
  const position = { ...lineEnd(text, REPLICAS), character: 3 };
  let isIndexed = false;
  const indexing = timed(() => document.opened).finally(() => (isIndexed = true));
  const times = [];
  do {
    const asked = performance.now();
    const answer = await document.ask(method, position);
    times.push(performance.now() - asked);
    if (!JSON.stringify(answer).includes("replicas")) throw new Error(`No ${method} while indexing.`);
    await Promise.race([sleep(20), indexing]);
  } while (!isIndexed);
  const edits = await editTimes(document, lineEnd(text, REPLICAS), WRONG_TYPE, 40);
  return { times, indexing: await indexing, edits };
}

function largeWorkspace() {
  const text = deployments(200, 100_000);
  return inFolder({ ...repository(10_000), "app.yaml": text }, async (folder) => {
    const runs = [];
    for (const method of ["hover", "completion", "hover", "completion"]) {
      runs.push(await withEditor(DRIFTLENS, folder, (editor) => whileIndexing(editor, text, method)));
    }
    const row = (work, key, share, target) => {
      const all = runs.flatMap((run) => run[key]);
      return { work, measured: percentile(all, share), unit: "ms", target };
    };
    return [
      row("hover or completion while 10,000 files are indexed, p95", "times", 0.95, 100),
      row("hover or completion while 10,000 files are indexed, slowest", "times", 1),
      row("open to first diagnostics among 10,000 files", "indexing", 0.5),
      row("edit to diagnostics among 10,000 files, p95", "edits", 0.95, 30),
    ];
  });
}

export default async function run() {
  const alone = (title, text, ...how) => oneDocument(title, { "app.yaml": text }, "app.yaml", ...how);
  return [
    ...(await start()),
    ...(await manyDocuments()),
    await alone("one ConfigMap", configMap(5000), /"$/, { typed: "\n  number: 1", isFault: true }),
    await alone("one List", list(5000), REPLICAS),
    await alone("one CRD", crd(5000), /minimum: 1$/),
    await alone("one Deployment", wideDeployment(5000), /periodSeconds/),
    await oneDocument("one values file", chart(5000), "values-prod.yaml", REPLICAS, WRONG_TYPE, 30),
    await oneDocument("a large chart's values", largeChart(5000), "values-prod.yaml", REPLICAS),
    ...(await largeWorkspace()),
  ];
}
