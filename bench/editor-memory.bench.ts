import { deployments, list } from "./editor-files.ts";
import { editTimes, GAUGED, inFolder, lineEnd, percentile, withEditor } from "./editor-probe.ts";

const REPLICAS = /replicas: \d+$/;
const LINES_IN_20_MB = 880_000;

const inServer = (files, work) => inFolder(files, (folder) => withEditor(GAUGED, folder, work));

function huge(title, text) {
  const size = `${Math.round(text.length / 1e6)} MB in ${title}`;
  return inServer({ "app.yaml": text }, async (editor) => {
    const typing = { typed: "x", isFault: true };
    const times = await editTimes(editor.open("app.yaml", text), lineEnd(text, REPLICAS), typing, 10);
    return [
      { work: `edit to diagnostics, ${size}, median`, measured: percentile(times, 0.5), unit: "ms" },
      { work: `heap after editing ${size}`, measured: await editor.megabytes(), unit: "MB", target: 1024 },
    ];
  });
}

/** The early heap is taken after a fifth of the steps, when the code has been compiled. */
async function growth(editor, work, steps, step) {
  let early = 0;
  for (let i = 0; i < steps; i++) {
    if (i === steps / 5) early = await editor.megabytes();
    await step(i);
  }
  return { work, measured: (await editor.megabytes()) / early, unit: "times", target: 1.1 };
}

/** Each edit makes a text that was not seen before, in another document than the last, and every third has a fault. */
function manyEdits() {
  const text = deployments(2000);
  const names = text.split("\n").flatMap((each, line) => (each.startsWith("  name: app-") ? [line] : []));
  return inServer({ "app.yaml": text }, (editor) => {
    const document = editor.open("app.yaml", text);
    return growth(editor, "heap after 10,000 edits, against that after 2,000", 10_000, async (i) => {
      const line = names[i % names.length];
      const name = `${i % 3 ? "application" : "Application"}-number-${i}`;
      await document.edit({ line, character: 8 }, name, { line, character: 100 });
      if (i % 10 === 0) await document.ask(i % 20 ? "hover" : "completion", { line, character: 3 });
    });
  });
}

function manyFiles() {
  const nameOf = (i) => `apps/app-${i}.yaml`;
  const files = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [nameOf(i), deployments(200, 4 * i)]));
  return inServer(files, (editor) =>
    growth(editor, "heap after 1,000 files opened and closed, against that after 200", 1000, async (i) => {
      const document = editor.open(nameOf(i), files[nameOf(i)]);
      const place = lineEnd(files[nameOf(i)], REPLICAS);
      await document.opened;
      await document.edit(place, "x");
      await document.ask("hover", { ...place, character: 3 });
      document.close();
    }),
  );
}

export default async function run() {
  return [
    ...(await huge("many documents", deployments(LINES_IN_20_MB))),
    ...(await huge("one document", list(LINES_IN_20_MB * 0.92))),
    await manyEdits(),
    await manyFiles(),
  ];
}
