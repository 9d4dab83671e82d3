import fc from "fast-check";
import { expect, test } from "vitest";
import { withoutLogins } from "../../server/src/model/download.ts";
import { toJson } from "../../server/src/model/json.ts";
import { formatPath, parsePath } from "../../server/src/model/path.ts";
import { holdsSecret } from "../../server/src/model/secrets/places.ts";
import { nearestName } from "../../server/src/model/suggest.ts";
import { shortened } from "../../server/src/model/wording.ts";

test("a printed path reads back as itself", () => {
  const paths = fc.array(fc.oneof(fc.nat(), fc.string({ unit: "binary" }), fc.constantFrom("a.b/c", "__proto__", "0")));
  fc.assert(
    fc.property(paths, (path) => {
      expect(parsePath(formatPath(path))).toEqual([...path]);
    }),
    { seed: 1 },
  );
  expect(formatPath(["spec", "ports", 0, "a.b/c"])).toBe('spec.ports[0]["a.b/c"]');
});

test.for(["a..b", "a[", "a[x]", 'a["\\q"]'])("%s is no path", (text) => {
  expect(parsePath(text)).toBeUndefined();
});

test("JSON keeps every digit of a large integer", () => {
  expect(toJson({ a: [9007199254740993n, "1"] })).toBe('{"a":[9007199254740993,"1"]}');
});

test.for([
  ["replcas", "replicas"],
  ["Image_Pull_Policy", "imagePullPolicy"],
  ["prot", "port"],
  ["host", undefined],
])("%s is near %s", ([typed, meant]) => {
  expect(nearestName(typed, ["replicas", "imagePullPolicy", "port", "name"])).toBe(meant);
});

test.for([
  [{ kind: "Secret", data: { anything: "x" } }, true],
  [{ db: { adminPassword: "x" } }, true],
  [{ apiKey: 1234 }, true],
  [{ credentials: { aws: "x" } }, true],
  [{ env: [{ name: "DB_PASSWORD", value: "x" }] }, true],
  [{ url: "postgres://app:sesame@db/shop" }, true],
  [{ conf: "user = app\npassword = sesame\n" }, true],
  [{ kind: "ConfigMap", data: { theme: "dark" } }, false],
  [{ env: [{ name: "DB_PASSWORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } }] }, false],
  [{ volumes: [{ secret: { secretName: "tls", defaultMode: 420 } }] }, false],
  [{ existingSecret: "db", passwordFile: "/run/word", imagePullSecrets: [{ name: "registry" }] }, false],
  [{ automountServiceAccountToken: false, topologyKey: "zone" }, false],
])("%j holds a secret: %s", ([value, expected]) => {
  expect(holdsSecret(value, [])).toBe(expected);
});

test("a long text is not cut in the middle of a character", () => {
  expect(["ab", "abc", "a😀"].map((text) => shortened(text, 2))).toEqual(["ab", "ab…", "a…"]);
});

test.for([
  ["https://bob:hunter2@example.com/a?token=1", "https://example.com/a"],
  ["https://bob:hun/ter2@example.com/a", "https://example.com/a"],
  ["https://bob@example.org:hun/ter@2@example.com/a", "https://example.com/a"],
  ["https://token@example.com:8443/a@1", "https://example.com:8443/a@1"],
  ["oci://[::1]:5000/a@sha256:1", "oci://[::1]:5000/a@sha256:1"],
])("%s is shown as %s", ([url, shown]) => {
  expect(withoutLogins(url)).toBe(shown);
});
