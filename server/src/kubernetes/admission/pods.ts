import type { Path } from "../../model/path.ts";
import { isMap, listAt, stringAt, type Value, valueAt, type ValueMap } from "../../model/value.ts";
import { showValue } from "../../model/wording.ts";
import { type Amounts, peakOf } from "../stored/defaults/pod.ts";

export interface Container {
  readonly container: ValueMap;
  /** Its place in the pod. */
  readonly path: Path;
  /** `container "web"` */
  readonly title: string;
}

export const RUNNING_LISTS = ["containers", "initContainers"];

export function containersOf(pod: Value, lists = RUNNING_LISTS): Container[] {
  return lists.flatMap((list) =>
    listAt(pod, "spec", list).flatMap((container, i) => {
      const title = `container ${showValue(stringAt(container, "name") ?? "")}`;
      return isMap(container) ? { container, path: ["spec", list, i], title } : [];
    }),
  );
}

/** What a whole pod asks of a resource: its own setting, or else its containers' peak. Overhead is not included. */
export function podAmount(pod: ValueMap, amounts: Amounts, resource: string): Value | undefined {
  const { spec } = pod;
  return isMap(spec) ? (valueAt(spec, ["resources", amounts, resource]) ?? peakOf(spec, amounts, resource)) : undefined;
}

/** Where a finding about a pod's total goes: on the pod's own setting, or else on the first container that has one. */
export function pathOfAmount(pod: ValueMap, amounts: Amounts, resource: string): Path {
  const below = ["resources", amounts, resource];
  const holders = [["spec"], ...containersOf(pod).map(({ path }) => path)];
  return [
    ...(holders.find((path) => valueAt(pod, [...path, ...below]) !== undefined) ?? ["spec", "containers", 0]),
    ...below,
  ];
}
