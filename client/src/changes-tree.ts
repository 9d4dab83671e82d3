import {
  type Command,
  commands,
  type Disposable,
  EventEmitter,
  Range,
  ThemeColor,
  ThemeIcon,
  type TreeItem,
  TreeItemCollapsibleState,
  Uri,
  window,
  workspace,
} from "vscode";
import { OVERVIEW, type Overview, type Row, SHOW_DIFF } from "../../server/src/lsp/extension-protocol.ts";
import type { Server } from "./server.ts";
import { MANAGE_TRUST, OFF_WHEN_UNTRUSTED } from "./trust.ts";

const VIEW = "driftlens.changes";
/** An update checks the whole workspace, so it waits for a pause in typing. */
const DEBOUNCE_MS = 700;

const WARNING = new ThemeColor("problemsWarningIcon.foreground");

const ICONS = {
  folder: new ThemeIcon("root-folder"),
  environment: new ThemeIcon("layers"),
  target: new ThemeIcon("package"),
  new: new ThemeIcon("diff-added", new ThemeColor("charts.green")),
  changed: new ThemeIcon("diff-modified", new ThemeColor("charts.blue")),
  removed: new ThemeIcon("diff-removed", new ThemeColor("charts.red")),
  unknown: new ThemeIcon("question", WARNING),
  change: undefined,
  error: new ThemeIcon("error", new ThemeColor("problemsErrorIcon.foreground")),
  warning: new ThemeIcon("warning", WARNING),
  folded: new ThemeIcon("fold"),
  caveat: new ThemeIcon("info"),
  gap: new ThemeIcon("circle-slash", WARNING),
  gaps: new ThemeIcon("warning", WARNING),
  trust: new ThemeIcon("shield", WARNING),
};

interface Node extends Omit<Row, "kind" | "children"> {
  readonly kind: keyof typeof ICONS;
  readonly children?: readonly Node[];
  readonly id?: string;
}

/** With more files than this that were not compared, their list starts folded. The summary names the first. */
const MOST_GAPS_OPEN = 5;
const TRUST: Node = { kind: "trust", label: "Trust this folder…" };

/** Lists every pending change in the workspace. Nothing is computed while the view is hidden. */
export function showChangesTree(server: Server): Disposable[] {
  const changed = new EventEmitter<void>();
  let roots: Node[] = [];
  let latest = 0;
  const view = window.createTreeView<Node>(VIEW, {
    showCollapseAll: true,
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getChildren: (node) => [...(node ? (node.children ?? []) : roots)],
      getTreeItem: itemOf,
    },
  });

  async function update(): Promise<void> {
    if (!view.visible) return;
    const requestId = ++latest;
    const folders: (Overview & { name: string })[] = [];
    for (const { uri, name } of workspace.workspaceFolders ?? []) {
      const overview = await server.request<Overview>(OVERVIEW, uri);
      if (requestId !== latest) return;
      if (!overview) {
        view.message = "The language server gave no answer, so this list may be out of date.";
        return;
      }
      folders.push({ ...overview, name });
    }
    const hasBaseline = folders.some((folder) => folder.hasBaseline);
    const only = folders.length === 1 ? folders[0] : undefined;
    const each = folders.map((folder): Node => {
      return { kind: "folder", label: folder.name, detail: folder.summary, children: nodesOf(folder) };
    });
    void commands.executeCommand("setContext", "driftlens.hasNoBaseline", !hasBaseline);
    const { isTrusted } = workspace;
    view.message = hasBaseline
      ? [only?.summary, !isTrusted && OFF_WHEN_UNTRUSTED].filter(Boolean).join(" ")
      : undefined;
    const next = hasBaseline ? withIds([...(isTrusted ? [] : [TRUST]), ...(only ? nodesOf(only) : each)]) : [];
    if (JSON.stringify(next) === JSON.stringify(roots)) return;
    roots = next;
    changed.fire();
  }

  const refresh = () => window.withProgress({ location: { viewId: VIEW } }, update);
  return [
    view,
    changed,
    view.onDidChangeVisibility(refresh),
    server.onChange(DEBOUNCE_MS, () => void update()),
    commands.registerCommand("driftlens.refreshChanges", refresh),
  ];
}

function nodesOf({ notCompared, rows, limits }: Overview): Node[] {
  const gaps: Node[] = notCompared.length > 0 ? [{ kind: "gaps", label: "Not compared", children: notCompared }] : [];
  return [...gaps, ...rows, ...limits];
}

/** VS Code keeps a row folded by its id. By its label alone, one that was once not compared would stay folded. */
function withIds(nodes: readonly Node[], parent = ""): Node[] {
  const uses = new Map<string, number>();
  return nodes.map((node) => {
    const name = JSON.stringify([node.kind, node.label]);
    uses.set(name, (uses.get(name) ?? 0) + 1);
    const id = `${parent}${name}${uses.get(name)}`;
    return { ...node, id, children: node.children && withIds(node.children, id) };
  });
}

function itemOf(node: Node): TreeItem {
  const { kind, label, detail, children = [] } = node;
  const isFolded = ["unknown", "folded", "gap"].includes(kind) || (kind === "gaps" && children.length > MOST_GAPS_OPEN);
  const { None, Collapsed, Expanded } = TreeItemCollapsibleState;
  return {
    id: node.id,
    label,
    description: detail,
    tooltip: node.tooltip ?? (detail ? `${label}: ${detail}` : label),
    iconPath: ICONS[kind],
    collapsibleState: children.length === 0 ? None : isFolded ? Collapsed : Expanded,
    command: commandOf(node),
  };
}

function commandOf({ kind, diff, place }: Node): Command | undefined {
  if (kind === "trust") return { title: "Trust this folder", command: MANAGE_TRUST };
  if (diff) return { title: "Show the diff", command: SHOW_DIFF, arguments: [diff] };
  if (!place) return undefined;
  const selection = new Range(place.line, place.character, place.line, place.character);
  return { title: "Open", command: "vscode.open", arguments: [Uri.parse(place.uri), { selection }] };
}
