import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { repositoryWith } from "../cli/repository.ts";
import { folderWith } from "../support/cli.ts";
import { describeWith } from "../support/programs.ts";
import { eventually } from "./client.ts";
import { BASE, CHART, deployment, OVERLAYS, PROGRAMS, settings, startExtension, VALUES } from "./shop.ts";

const FILES = {
  "a.yaml": settings("a", "new"),
  "b.yaml": settings("b"),
  "old.yaml": `${settings("a")}---\n${settings("b")}`,
};

describeWith(PROGRAMS, "what is not known", () => {
  test("a syntax error leads the status and the view, and the lens and the diff stay, marked as stale", async () => {
    const editor = await startExtension(folderWith(FILES), { state: ["old.yaml"] });
    editor.open("a.yaml");
    await editor.clickLens("a.yaml");
    editor.edit("a.yaml", `# one line down\n${FILES["a.yaml"]}  half`);
    expect(await editor.settled("a.yaml")).toMatchObject({ notCompared: [{ file: "a.yaml" }], isStale: true });
    expect(await editor.ask("codeLens", "a.yaml")).toMatchObject([
      { range: { start: { line: 1 } }, command: { title: expect.stringMatching(/^Stale .*1 change from old\.yaml/) } },
    ]);
    expect(await editor.side(editor.sent("driftlens/openSides")[0].predicted)).toMatch(/^# Stale.*size: new/s);
    expect(await editor.overview()).toMatchObject({
      summary: expect.stringMatching(/^Not compared with old\.yaml.*: a\.yaml\. Of the rest, 0 resources differ\.$/),
      notCompared: [{ label: "a.yaml", place: { uri: editor.uri("a.yaml") } }],
    });

    // What was compared with other state is not kept.
    editor.configure({ state: ["b.yaml"] });
    await eventually(() => editor.lenses("a.yaml")).toEqual([expect.stringMatching(/^Not compared with b\.yaml/)]);
    editor.edit("a.yaml", FILES["a.yaml"]);
    expect(await editor.settled("a.yaml")).toMatchObject({ notCompared: [], isStale: false });
  });

  test("a cluster that is down is not called live", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close());
    const kubeconfig = JSON.stringify({
      clusters: [{ name: "lab", cluster: { server: `http://127.0.0.1:${server.address().port}` } }],
      contexts: [{ name: "lab", context: { cluster: "lab" } }],
    });
    const editor = await startExtension(folderWith({ "a.yaml": settings("a"), kubeconfig }), {
      kubeconfig: "kubeconfig",
      context: "lab",
    });
    editor.open("a.yaml");
    const status = await editor.settled("a.yaml");
    expect([status.baseline, status.notCompared[0].file]).toEqual(["lab, unavailable", "a.yaml"]);
    expect((await editor.overview()).summary).toBe("Not compared with lab, unavailable: a.yaml.");
  });

  test("a half-typed base keeps its preview and its lens", async () => {
    const editor = await startExtension(repositoryWith(OVERLAYS), { state: ["git:HEAD"] });
    const preview = () => editor.request("preview", BASE, { kind: "manifests" });
    editor.open(BASE, deployment({ replicas: 2 }));
    const good = await preview();
    await editor.settled(BASE);
    editor.edit(BASE, deployment({ replicas: "2\n  minRea" }));
    const stale = await preview();
    expect([stale.split("\n")[0], stale.endsWith(good)]).toEqual(["# Stale: the last good state.", true]);
    expect(await editor.lenses(BASE)).toEqual([
      expect.stringMatching(/^Stale .*production: 1 change · staging: 1 change/),
    ]);
  });

  test("a failed rendering shows Helm's reason and its output, without secrets", async () => {
    const secret = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\nstringData:\n  a: {{ .Values.word | upper }}\n";
    const editor = await startExtension(
      folderWith({
        ...CHART,
        "mailer/templates/secret.yaml": secret,
        "mailer/values.yaml": `${CHART["mailer/values.yaml"]}word: fine\n`,
      }),
    );
    const preview = (kind = "manifests") => editor.request("preview", VALUES, { kind });
    editor.open(VALUES, 'size: "a: b"\n');
    const text = await preview();
    expect(text.replaceAll("\n# ", " ")).toContain("mapping values are not allowed");
    expect(text).toContain("kind: ConfigMap\n");
    expect(text).toContain("\n  size: a: b\n");
    expect(text).not.toMatch(/hunter2|yields no manifests/);
    editor.edit(VALUES, 'word: "tangerine: clementine"\n');
    expect(await preview()).toContain("What the template printed");
    expect(await preview()).not.toMatch(/tangerine|clementine/i);

    editor.edit(VALUES, "size: huge\n");
    await preview("values");
    editor.edit(VALUES, "size: huge\nhalf");
    expect(await preview("values")).toMatch(/^# Stale.*size: huge/s);
  });

  test("an untrusted folder says what it did not compare, and why", async () => {
    const editor = await startExtension(repositoryWith(OVERLAYS), { isTrusted: false, state: ["git:HEAD"] });
    editor.open(BASE);
    expect((await editor.settled(BASE)).notCompared).toContainEqual({
      file: BASE,
      reason: expect.stringContaining("untrusted"),
    });
    expect((await editor.overview()).summary).toMatch(/^Nothing was compared\..*untrusted/);
  });

  test("the view says when deletions cannot be shown", async () => {
    const editor = await startExtension(repositoryWith(FILES), { state: ["old.yaml"] });
    expect((await editor.overview()).limits).toMatchObject([
      { label: "Deletions are not shown", children: [{ label: "a.yaml" }, { label: "b.yaml" }] },
      {
        label: "Removed fields are not shown",
        children: [{ label: "ConfigMap a in a.yaml" }, { label: "ConfigMap b in b.yaml" }],
      },
    ]);
    editor.configure({ state: ["git:HEAD"] });
    await eventually(async () => (await editor.overview()).limits).toEqual([]);
  });
});
