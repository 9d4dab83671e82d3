import type { IgnoreRule } from "../diff/ignore.ts";
import type { Catalog } from "../schema/catalog.ts";
import type { Baseline } from "./baseline.ts";
import type { Rendering, RenderRequest } from "./rendering.ts";

/** What is known of the world that a target would be deployed into. */
export interface Knowledge {
  readonly schemas: Pick<Catalog, "find">;
  readonly baseline?: Baseline;
  readonly ignore: readonly IgnoreRule[];
  readonly showSecrets: boolean;
  /** Never waits: see `Jobs`. */
  render(request: RenderRequest): Rendering;
}
