/** Whether `text` matches `pattern`, in which `wildcard` stands for any run of characters. Never backtracks. */
export function matchesGlob(pattern: string, text: string, wildcard = "*"): boolean {
  const [first = "", ...rest] = pattern.split(wildcard);
  const last = rest.pop();
  if (last === undefined) return pattern === text;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = text.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return text.length - last.length >= from && text.endsWith(last);
}
