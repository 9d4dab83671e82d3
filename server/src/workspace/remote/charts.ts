import type { RemoteChart } from "../../model/download.ts";
import type { Files } from "../files.ts";

/** The chart's archive in the user's cache, if it was fetched. */
export function fetchedChart(_files: Files, _chart: RemoteChart): string | undefined {
  return undefined;
}
