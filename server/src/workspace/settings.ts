/** What the flags or the editor's settings say. Paths are absolute, or relative to the workspace's root. */
export interface Settings {
  /** Files and folders of CRDs. */
  readonly schemas?: readonly string[];
  /** Sources of deployed state. */
  readonly state?: readonly string[];
  readonly namespace?: string;
  readonly apply?: "client" | "server";
  readonly fieldManager?: string;
  /** The Helm release that values files belong to. */
  readonly release?: string;
  /** Whose merge rules. */
  readonly helm?: 3 | 4;
  readonly showSecrets?: boolean;
}
