import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { create } from "tar";
import { expect, test } from "vitest";
import { disk } from "../../../server/src/io/disk.ts";
import { LIMITS } from "../../../server/src/runtime/limits.ts";
import { loadChart } from "../../../server/src/tools/helm/chart/load.ts";
import { folderWith } from "../../support/cli.ts";
import { chartYaml, release } from "./release.ts";

function packed(files) {
  return create({ cwd: folderWith(files), gzip: true, sync: true }, Object.keys(files)).read();
}

test("templates, CRDs and other files are told apart, and ignored ones left out", () => {
  const names = ["templates/a.yaml", "templates/.a.swp", "crds/a.yaml", "crds/README.md", "old/a.yaml"];
  const files = Object.fromEntries(names.map((name) => [`chart/${name}`, `text of ${name}`]));
  const { chart } = release({ ...files, "chart/.helmignore": "old/\n.helmignore\n" });
  expect(chart.templates.map((file) => file.text())).toEqual(["text of templates/a.yaml"]);
  expect(chart.crds.map(({ name }) => name)).toEqual(["crds/a.yaml"]);
  expect(chart.files.map(({ name }) => name)).toEqual(["crds/README.md", "crds/a.yaml"]);
});

test("a CRD's extension may have any case, and its folder may not", () => {
  const crdsOf = (name) => release({ [`chart/${name}`]: "" }).chart.crds.length;
  expect([crdsOf("crds/a.YAML"), crdsOf("CRDs/a.yaml")]).toEqual([1, 0]);
});

test("an archive inside an archive is read, with places in it", () => {
  const inner = packed({ "x/Chart.yaml": chartYaml("disk"), "x/values.yaml": "\nsize: 1\n" });
  const outer = packed({ "db/Chart.yaml": chartYaml("db"), "db/charts/disk.tgz": inner });
  const { values, origin, at } = release({ "chart/charts/db.tgz": outer });
  expect(values.db.disk.size).toBe(1);
  expect(at(origin(["db", "disk", "size"], "key"))).toBe("chart/charts/db.tgz/charts/disk.tgz/values.yaml:2");
});

test.each([
  ["text", () => "version https://git-lfs", /invalid-chart This is not a chart archive/],
  ["cut short", () => packed({ "db/Chart.yaml": chartYaml("db") }).subarray(0, 40), /not a chart archive/],
  ["no tar inside", () => gzipSync("x".repeat(2000)), /not a chart archive/],
  ["too large", () => gzipSync(Buffer.alloc(LIMITS.unpackedBytes + 1)), /limit-exceeded .*100 MiB/],
])("a bad archive is one finding: %s", (_, bytes, message) => {
  expect(release({ "chart/charts/db.tgz": bytes() }).said).toEqual([expect.stringMatching(message)]);
});

test.each([
  ["name: app\nversion: latest\n", /^chart\/Chart.yaml:2 invalid-chart .*semantic version/],
  [chartYaml("app", "keywords: web\n"), /^chart\/Chart.yaml:4 invalid-chart keywords must be a list/],
  ["- a\n", /^chart\/Chart.yaml:1 invalid-chart This file must be a map/],
])("a bad Chart.yaml is one finding: %j", (text, message) => {
  expect(release({ "chart/Chart.yaml": text }).said).toEqual([expect.stringMatching(message)]);
});

test("a link that leads in a circle ends", () => {
  const folder = folderWith({ "Chart.yaml": chartYaml("app") });
  symlinkSync(".", join(folder, "again"));
  expect(loadChart(folder, disk, { helm: 4 }).chart.name).toBe("app");
});
