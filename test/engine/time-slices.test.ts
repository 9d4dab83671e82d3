import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { FileStore } from "../../server/src/engine/file-store.ts";
import { disk, stampOf } from "../../server/src/io/disk.ts";
import { writeFiles } from "../support/cli.ts";
import { widget, WIDGET_CRD } from "../support/manifests.ts";
import { findingsIn, workspaceWith } from "../support/workspace.ts";

/** Each look at the clock takes a millisecond, so pauses come at the same places on any machine. */
function slowClock() {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now++);
  onTestFinished(() => clock.mockRestore());
}

const filler = (amount) => Object.fromEntries(Array.from({ length: amount }, (_, i) => [`many/${i}.yaml`, "a: 1\n"]));
const FILES = { "a.yaml": widget("a", "{size: big}"), "z/crd.yaml": WIDGET_CRD };

async function checked(workspace, waits) {
  const file = join(workspace.root, "a.yaml");
  workspace.setOpenText(file, FILES["a.yaml"]);
  let pauses = 0;
  const { diagnostics } = await workspace.check([file], { waits, onDelay: () => pauses++ });
  return { pauses, diagnostics };
}

test("a check that pauses to read a large workspace ends as one that does not, and the next does not pause", async () => {
  slowClock();
  const workspace = workspaceWith({ ...FILES, ...filler(1000) });
  const paced = await checked(workspace, false);
  expect(paced.pauses).toBeGreaterThan(10);
  expect(paced.diagnostics.map(({ code }) => code)).toEqual(["wrong-type"]);
  expect(await checked(workspace, true)).toEqual({ ...paced, pauses: 0 });
  workspace.setOpenText(join(workspace.root, "a.yaml"), "");
  expect(await checked(workspace, false)).toEqual({ ...paced, pauses: 0 });

  writeFiles(workspace.root, { "z/crd.yaml": WIDGET_CRD.replace("integer", "string") });
  await expect.poll(() => workspace.pollDisk(300)).toBe(true);
  expect(await findingsIn(workspace, ["a.yaml"])).toEqual([]);
});

test("a small workspace is read in one go", async () => {
  slowClock();
  expect((await checked(workspaceWith({ ...FILES, ...filler(100) }), false)).pauses).toBe(0);
});

test("a query that catches the pause leaves no wrong result behind", async () => {
  slowClock();
  const { files, slicer } = new FileStore(disk, stampOf);
  slicer.noteNames(5000);
  const one = () => 1;
  const forgiving = (inner, key) => {
    try {
      return inner.ask(one, key);
    } catch {
      return 0;
    }
  };
  const sum = (inner) => Array.from({ length: 300 }, (_, i) => inner.ask(forgiving, `${i}`)).reduce((a, b) => a + b);
  let pauses = 0;
  const onPause = () => pauses++;
  expect(await slicer.run(() => files.ask(sum, ""), undefined, onPause)).toBe(300);
  expect(pauses).toBeGreaterThan(1);
});

test("once a workspace has been read, only long work counts as a delay", async () => {
  slowClock();
  const { files, slicer } = new FileStore(disk, stampOf);
  slicer.noteNames(5000);
  const isDelayed = async (amount) => {
    const query = () => 1;
    const work = () => Array.from({ length: amount }, (_, i) => files.ask(query, `${i}`));
    const onDelay = vi.fn();
    await slicer.run(work, undefined, onDelay);
    return onDelay.mock.calls.length > 0;
  };
  expect([await isDelayed(100), await isDelayed(100), await isDelayed(4000)]).toEqual([true, false, true]);
});

test("a pause does not drop a result whose sources come out the same", async () => {
  slowClock();
  const store = new FileStore(disk, stampOf);
  store.slicer.noteNames(5000);
  const length = (files) => files.readText("untitled:a").content.length;
  const sum = vi.fn((files) =>
    Array.from({ length: 300 }, (_, i) => files.ask(length, `${i}`)).reduce((a, b) => a + b),
  );
  const after = (text, onPause) => {
    store.setOpenText("untitled:a", text);
    return store.slicer.run(() => store.files.ask(sum, ""), undefined, onPause);
  };
  expect(await after("a")).toBe(300);
  sum.mockClear();
  const onPause = vi.fn();
  expect(await after("b", onPause)).toBe(300);
  expect(onPause).toHaveBeenCalled();
  expect(sum).not.toHaveBeenCalled();
  expect(await after("bb")).toBe(600);
});
