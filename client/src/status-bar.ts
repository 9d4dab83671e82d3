import { posix } from "node:path";
import { commands, type Disposable, StatusBarAlignment, ThemeColor, type Uri, window, workspace } from "vscode";
import { STATUS, type Status } from "../../server/src/lsp/extension-protocol.ts";
import type { Server } from "./server.ts";
import { MANAGE_TRUST, OFF_WHEN_UNTRUSTED } from "./trust.ts";

/** The status shows the deployed state's age, which grows even while nothing is edited. */
const REFRESH_MS = 60_000;
const MAX_REASONS = 8;
const WARNING = new ThemeColor("statusBarItem.warningBackground");

/**
 * Shows what the active document is compared with and in which environment, and sets the context keys that enable the
 * preview buttons.
 */
export function showStatus(server: Server): Disposable[] {
  const itemOf = (id: string, name: string, command: string) =>
    Object.assign(window.createStatusBarItem(id, StatusBarAlignment.Left), { name, command });
  const trust = itemOf("trust", "driftlens: trust", MANAGE_TRUST);
  trust.text = "$(shield) driftlens is limited";
  trust.tooltip = `${OFF_WHEN_UNTRUSTED} Click to trust it.`;
  const picker = itemOf("environment", "driftlens: environment", "driftlens.chooseEnvironment");
  const item = itemOf("status", "driftlens", "driftlens.chooseBaseline");
  let latest = 0;
  let source: Uri | undefined;

  async function update(): Promise<void> {
    const requestId = ++latest;
    const uri = window.activeTextEditor?.document.uri;
    // A diff or a preview belongs to the source beside it.
    if (!uri?.scheme.startsWith("driftlens")) source = uri;
    const status = source && (await server.request<Status>(STATUS, source));
    if (requestId !== latest) return;
    void commands.executeCommand("setContext", "driftlens.hasValues", status?.previews.includes("values"));
    void commands.executeCommand("setContext", "driftlens.hasManifests", status?.previews.includes("manifests"));
    trust[status && !workspace.isTrusted ? "show" : "hide"]();
    picker[status?.environment || status?.environments.length ? "show" : "hide"]();
    if (!status) return item.hide();
    picker.text = `$(layers) ${plain(status.environment ?? "All environments")}`;
    picker.tooltip = `This file is deployed to ${status.environments.join(", ") || "no environment"}. Click to choose which to compare.`;
    item.text = textOf(status);
    item.tooltip = tooltipOf(status);
    item.backgroundColor = status.notCompared.length > 0 ? WARNING : undefined;
    item.show();
  }

  const timer = setInterval(() => void update(), REFRESH_MS);
  return [
    trust,
    picker,
    item,
    { dispose: () => clearInterval(timer) },
    server.onChange(150, () => void update()),
    window.onDidChangeActiveTextEditor(update),
  ];
}

function plain(text: string): string {
  return text.replaceAll("$(", "\\$(");
}

function textOf(status: Status): string {
  const { baseline, environment = "", pending, isStale } = status;
  if (status.isElsewhere) return `$(circle-slash) Not compared: not in ${plain(environment)}`;
  const [file, ...others] = new Set(status.notCompared.map((gap) => gap.file));
  const unchecked = uncheckedOf(status).length;
  return [
    ...(file === undefined
      ? [`$(${status.isWorking ? "sync~spin" : "git-compare"}) ${plain(baseline ?? "No deployed state")}`]
      : [
          `$(warning) Not compared: ${plain(posix.basename(file))}${others.length > 0 ? ` +${others.length}` : ""}`,
          ...(baseline ? [plain(baseline)] : []),
        ]),
    ...(isStale ? ["stale"] : pending > 0 ? [`${pending} pending`] : []),
    ...(unchecked > 0 && !status.isWorking ? [`$(question) ${unchecked} unchecked`] : []),
  ].join(" · ");
}

function uncheckedOf({ unchecked, notCompared }: Status): string[] {
  const said = new Set(notCompared.map(({ reason }) => reason));
  return unchecked.filter((reason) => !said.has(reason));
}

function tooltipOf(status: Status): string {
  const reasons = [...status.notCompared.map(({ file, reason }) => `${file}: ${reason}`), ...uncheckedOf(status)];
  return [
    `driftlens compares this file with ${(!status.isElsewhere && status.baseline) || "nothing"}.`,
    ...reasons.slice(0, MAX_REASONS).map((reason) => `• ${reason}`),
    ...(reasons.length > MAX_REASONS ? [`• and ${reasons.length - MAX_REASONS} more`] : []),
    "Click to choose what is deployed.",
  ].join("\n");
}
