export function withoutEndSlash(url: string): string {
  return url.endsWith("/") ? url.slice(0, -1) : url;
}

export function withoutFragment(url: string): string {
  return url.replace(/#.*/s, "");
}
