// The seeds and tokens of the targets that read YAML.
export const seeds = [
  "a: 1\nb:\n  - x\n  - y: 2\n    z: [1, {k: v}]\n",
  "a: &x\n  k: v\nb: *x\nc:\n  <<: *x\n  j: ~\nd:\n  <<: [*x, {m: 1}]\n",
  "a: |\n  one\n\n   two\nb: >-\n  three\n  four\n\n  five\nc: |2+\n    six\n\n",
  "a: \"x\\n\\u00e9 \\\n  y\"\nb: 'it''s\n\n  here'\n\"c d\": plain\n  goes on # comment\n",
  "? long key\n: - 1\n  - - 2\n    - !!str 3\n? other\n",
  "- 0x1f\n- 010\n- 1_000\n- -1.5e3\n- yes\n- 2024-01-02\n- 9223372036854775807\n- !!binary aGk=\n-\n",
  '{a: [1, 2,], "b":{c: d}, e, f: [g: h],\n  i: "j"}\n',
  "%YAML 1.1\n---\na: !<tag:yaml.org,2002:str> 1\n...\n---\nb: ${x:=1}\n--- # last\nc: {{ d }}\n",
  "a:\r\n- b: |\r\n    c\r\n  d: 'e\r\n   f'\r\n",
];

const LINES = 12;

/** Runs of lines that start at the margin, as short inputs are quick and their edits land on what matters. */
function excerptsOf(text: string): string[] {
  const lines = text.split("\n", 40 * LINES);
  return Array.from({ length: Math.ceil(lines.length / LINES) }, (_, i) => {
    const run = lines.slice(i * LINES, (i + 1) * LINES);
    const indent = /^ */.exec(run[0] ?? "")?.[0] ?? "";
    const end = run.findIndex((line) => line !== "" && !line.startsWith(indent));
    return run
      .slice(0, end < 0 ? LINES : end)
      .map((line) => `${line.slice(indent.length, 200)}\n`)
      .join("");
  });
}

export const samples = { paths: /\.ya?ml$/, take: excerptsOf };

const PHRASES = [": ", ":\n", "- ", "? ", "\n  ", "\n\n", "  ", " #", "\n---\n", "\n--- ", "\n...\n", "k: v\n", "<<: "];
const MARKS = ["|-\n", ">+\n", "|1\n", "&x ", "*x", "!!str ", "!!int ", "!!float ", "!!null ", "!t ", "! ", "\\\n"];
const WORDS = "'' \"\" [] {} \\x41 \\u00e9 \\U0001F600 ~ null on 0o7 .inf 1e3 ${a} {{a}}".split(" ");

export const tokens = [..." \t\n:,-?[]{}#\"'|>\\&*!%@", ...PHRASES, ...MARKS, ...WORDS];
