import type { Rendering, RenderRequest } from "../analysis/rendering.ts";
import type { Scope } from "./scope.ts";

export function render(_scope: Scope, _request: RenderRequest, _minor: number | undefined): Rendering {
  return { kind: "unavailable", reason: "Templates are not rendered." };
}
