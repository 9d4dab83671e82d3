import { gzipSync } from "node:zlib";
import { Header } from "tar";

// Inputs of any size, for the tests of the limits and for their benchmark. A run is `{ files, args }`.

export const listOf = (size, item) => Array.from({ length: size }, (_, i) => item(i));
export const repeated = (size, text) => listOf(size, text).join("");
export const mapOf = (size, entry) => Object.fromEntries(listOf(size, entry));
export const nested = (depth, wrap, core) => listOf(depth, () => 0).reduce((inner) => wrap(inner), core);
export const brackets = (depth) => "[".repeat(depth) + "]".repeat(depth);

/** Our own reader leaves a document with a directive to the `yaml` package. */
export const DIRECTIVE = "%YAML 1.1\n---\n";
export const CHART = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";

export function manifest(body, { kind = "ConfigMap", name = "app" } = {}) {
  return `apiVersion: v1\nkind: ${kind}\nmetadata: {name: ${name}, namespace: default}\n${body}`;
}

export const pod = (containers) => manifest(`spec:\n  containers:\n${containers}`, { kind: "Pod" });
export const dataKeys = (size, value = "v") => `data:\n${repeated(size, (i) => `  k${i}: ${value}\n`)}`;

/** Each level repeats the one before it nine times. */
export function aliasLevels(levels, leaf = "x") {
  const level = (i) => `a${i + 1}: &a${i + 1} [${listOf(9, () => `*a${i}`).join(",")}]\n`;
  return `a0: &a0 [${leaf}]\n${repeated(levels, level)}`;
}

/** A JSON Schema for the key `a`, in which each level refers twice to the one before it. */
export function branchingSchema(keyword, levels, leaf) {
  const level = (i) => [`d${i + 1}`, { [keyword]: listOf(2, () => ({ $ref: `#/$defs/d${i}` })) }];
  return { properties: { a: { $ref: `#/$defs/d${levels}` } }, $defs: { d0: leaf, ...mapOf(levels, level) } };
}

/** A chart archive, with `files` in its top folder. */
export function archive(files) {
  const blocks = Object.entries({ "Chart.yaml": CHART, ...files }).flatMap(([name, given]) => {
    const content = Buffer.from(given);
    const header = new Header({ path: `shop/${name}`, size: content.length, type: "File", mtime: new Date(0) });
    header.encode();
    return [header.block, content, Buffer.alloc(-content.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]), { level: 1 });
}

/** Each level uses the one below it under ten aliases. */
export function aliasedSubcharts(levels) {
  const dependencies = repeated(10, (i) => `  - {name: shop, version: 1.0.0, alias: a${i}}\n`);
  const wrap = (inner) => archive({ "Chart.yaml": `${CHART}dependencies:\n${dependencies}`, "charts/shop.tgz": inner });
  return nested(levels, wrap, archive({}));
}

export const check = (text, ...flags) => ({ files: { "app.yaml": text }, args: ["check", "app.yaml", ...flags] });

export function diff(text, state) {
  return { files: { "app.yaml": text, ".state/live": state }, args: ["diff", "app.yaml", "--state", ".state/live"] };
}

export function values(text, schema) {
  const files = { "shop/Chart.yaml": CHART, "mine.yaml": text };
  if (schema) files["shop/values.schema.json"] = typeof schema === "string" ? schema : JSON.stringify(schema);
  return { files, args: ["values", "shop", "-f", "mine.yaml", "--helm", "4"] };
}

export const packedValues = (bytes) => ({ files: { "shop.tgz": bytes }, args: ["values", "shop.tgz", "--helm", "4"] });

/** A custom resource, and a CRD that gives its `spec` this schema. */
export function custom(schema, spec) {
  const openAPIV3Schema = { type: "object", properties: { spec: schema } };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "widgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Widget", plural: "widgets" },
      versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  };
  const widget = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "app" }, spec };
  return {
    files: { "crd.json": JSON.stringify(crd), "app.json": JSON.stringify(widget) },
    args: ["check", "app.json", "--schema", "crd.json"],
  };
}

/** A release's values against a record of it that holds `more`. */
export function upgrade(more) {
  const record = JSON.stringify({ chart: { metadata: { name: "shop", version: "1.0.0" } }, ...more });
  const labels = { owner: "helm", name: "shop", version: "1", status: "deployed" };
  const metadata = { name: "shop.v1", namespace: "default", labels };
  const data = { release: gzipSync(record, { level: 1 }).toString("base64") };
  const state = JSON.stringify({ apiVersion: "v1", kind: "ConfigMap", metadata, data });
  return {
    files: { "shop/Chart.yaml": CHART, "mine.yaml": "a: 1\n", ".state/live": state },
    args: ["diff", "mine.yaml", "--chart", "shop", "--release", "shop", "--state", ".state/live"],
  };
}
