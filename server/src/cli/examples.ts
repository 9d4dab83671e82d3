import type { Command } from "commander";

type Example = readonly [args: string, meaning: string];

const EXAMPLES: Readonly<Record<string, readonly Example[]>> = {
  check: [
    [".", "every manifest and values file under this folder"],
    ["app.yaml --schema crds/", "with CRDs from elsewhere"],
    ["- < rendered.yaml", "what helm template or kustomize build printed"],
    [". --format sarif --output driftlens.sarif", "a report for CI, and text for its log"],
  ],
  diff: [
    ["app.yaml --state deployed.yaml", "what applying app.yaml would change"],
    ["prod.yaml --chart chart --context prod", "what upgrading a release would change"],
    [". --state git:main --format markdown", "a comment for a pull request"],
  ],
  status: [
    ["--state deployed.yaml", "what is healthy, and what is stuck"],
    ["app.yaml --context prod --wait --timeout 10m", "follow a rollout"],
  ],
  snapshot: [[". --context prod --output prod.json", "deployed state for CI, without secrets"]],
  fetch: [[".", "all that the files under this folder name"]],
  values: [["chart -f prod.yaml --set replicas=3", "the values that the templates would get"]],
  explain: [["unknown-field", "what this code means, and what to do"]],
  lsp: [["--stdio", "as an editor starts it"]],
};

function examplesText(rows: readonly Example[]): string {
  return `\nExamples:\n${rows.map(([line, meaning]) => `  driftlens ${line}\n      ${meaning}`).join("\n")}`;
}

/** Each command's help gets its own examples, and the program's the first of each. */
export function addExamples(root: Command): void {
  const firsts = root.commands.flatMap((command) => {
    const name = command.name();
    const rows = (EXAMPLES[name] ?? []).map(([args, meaning]): Example => [`${name} ${args}`, meaning]);
    if (rows.length > 0) command.addHelpText("after", () => examplesText(rows));
    return rows.slice(0, 1);
  });
  root.addHelpText("after", () => examplesText(firsts));
}
