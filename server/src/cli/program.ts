import { Command } from "commander";
import { version } from "../../../package.json";
import { addCheckCommands } from "./check.ts";
import { addExplainCommand } from "./explain.ts";
import { addFetchCommand } from "./fetch.ts";
import { addFixCommand } from "./fix.ts";
import { refuseEmptyValues } from "./options.ts";
import { addSnapshotCommand } from "./snapshot.ts";
import { addStatusCommand } from "./status.ts";
import { stderr, stdout } from "./streams.ts";
import { addTargetsCommand } from "./targets.ts";
import { addValuesCommand } from "./values.ts";

type Example = readonly [args: string, meaning: string];

export const EXAMPLES: Readonly<Record<string, readonly Example[]>> = {
  check: [
    [".", "every manifest and values file under this folder"],
    [". --fetch", "the same, after downloading the charts and schemas that they need"],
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
  fix: [
    [". --dry-run", "the safe fixes that it would make"],
    [". --state git:HEAD", "after a chart bump, also move the settings that the chart has moved"],
  ],
  snapshot: [[". --context prod --output prod.json", "deployed state for CI, without secrets"]],
  targets: [
    [".", "what deploys what in this repository"],
    ["apps/web/values.yaml --full", "the releases that read this file, with their resources"],
  ],
  fetch: [[".", "all that the files under this folder name"]],
  values: [["chart -f prod.yaml --set replicas=3", "the values that the templates would get"]],
  explain: [["unknown-field", "what this code means, and what to do"]],
  lsp: [["--stdio", "as an editor starts it"]],
};

function examplesText(rows: readonly Example[]): string {
  return `\nExamples:\n${rows.map(([line, meaning]) => `  driftlens ${line}\n      ${meaning}`).join("\n")}`;
}

/** Each command's help gets its own examples, and the program's the first of each. */
function addExamples(root: Command): void {
  const firsts = root.commands.flatMap((command) => {
    const name = command.name();
    const rows = (EXAMPLES[name] ?? []).map(([args, meaning]): Example => [`${name} ${args}`, meaning]);
    if (rows.length > 0) command.addHelpText("after", () => examplesText(rows));
    return rows.slice(0, 1);
  });
  root.addHelpText("after", () => examplesText(firsts));
}

export const EXIT_STATUSES = {
  0: "clean; what is unknown by its nature is said, and does not fail",
  1: "an error; for diff, also a change; for status, anything stuck, or the timeout; for values, what Helm would refuse",
  2: "the job could not be done: bad usage, an empty flag, no file, unreadable state; for diff, a failure to compare",
  130: "interrupted; the programs that driftlens started are ended",
};

export const VARIABLES = {
  DRIFTLENS_CACHE: "the folder for downloads, renderings and builds",
  DRIFTLENS_CACHE_KEY: "the secret that encrypts kept renderings and builds",
  DRIFTLENS_CATALOGS:
    "schema catalogues to fetch from, as for --schema-location, with spaces; default names the usual two, and empty none",
  DRIFTLENS_TIMEOUT: "the deadline for a cluster, in seconds (default: 10)",
  KUBECONFIG: "where contexts are looked up",
  "HTTPS_PROXY, HTTP_PROXY, NO_PROXY": "proxies for clusters and downloads",
  NODE_EXTRA_CA_CERTS: "more certificate authorities to trust",
  "NO_COLOR, FORCE_COLOR": "turn colour off and on",
};

function listText(title: string, rows: Readonly<Record<string, string>>): string {
  return [`\n${title}:`, ...Object.entries(rows).map(([name, meaning]) => `  ${name}\n      ${meaning}`)].join("\n");
}

/** The exit status that a shell reports for each signal. */
const SIGNAL_STATUSES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };

export function program(): Command {
  const root = new Command("driftlens")
    .description("Errors and pending changes for Kubernetes manifests and Helm values.")
    .version(version)
    .showHelpAfterError("Run it with --help to see what it takes.")
    .configureOutput({ writeOut: (text) => stdout.write(text), writeErr: (text) => stderr.write(text) })
    .exitOverride();

  addCheckCommands(root);
  addFixCommand(root);
  addSnapshotCommand(root);
  addStatusCommand(root);
  addTargetsCommand(root);
  addFetchCommand(root);
  addValuesCommand(root);
  addExplainCommand(root);
  root
    .command("lsp")
    .description("run the language server")
    .option("--stdio", "speak on standard input and output (the default)")
    .option("--clientProcessId <pid>", "end when this process does")
    .action(async () => (await import("../lsp/server.ts")).serve());
  root.commands.forEach(refuseEmptyValues);
  addExamples(root);
  root.addHelpText("after", () => `${listText("Environment", VARIABLES)}\n${listText("Exit status", EXIT_STATUSES)}`);
  return root.hook("preAction", (_, command) => {
    // The language server handles signals itself.
    if (command.name() === "lsp") return;
    // Being killed by a signal would leave Helm running and its folders behind. Exiting runs the `atExit` handlers.
    for (const [signal, status] of Object.entries(SIGNAL_STATUSES)) process.once(signal, () => process.exit(status));
  });
}
