/** A copy of `root` with `value` at `path`. Missing parents are made, and undefined removes what is there. */
export function withValue(root, [step, ...rest], value) {
  if (step === undefined) return value;
  const copy = Array.isArray(root) || (!root && typeof step === "number") ? [...(root ?? [])] : { ...root };
  copy[step] = withValue(copy[step], rest, value);
  if (copy[step] === undefined) delete copy[step];
  return copy;
}
