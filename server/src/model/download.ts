export interface RemoteChart {
  readonly kind: "chart";
  /** `https://…` of a chart repository, or `oci://host/path` without the chart's own name. */
  readonly repository: string;
  readonly name: string;
  /** A version, a tag or a range. Empty for the newest. */
  readonly version: string;
}

/** What `driftlens fetch` brings into the user's cache. */
export type Download = RemoteChart | { readonly kind: "schema"; readonly url: string };
