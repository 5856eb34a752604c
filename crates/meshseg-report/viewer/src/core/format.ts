export const whole = (value: number): string =>
  Math.round(value).toLocaleString("en").replace("-", "−");

export const counted = (count: number, noun: string): string =>
  `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

export const significant = (value: number, digits = 3): string =>
  value.toLocaleString("en", { maximumSignificantDigits: digits });

export const percent = (value: number): string => `${value.toFixed(3)}%`;

/** Paths without the folders that they all share, so that a narrow label shows what differs. */
export function shortPaths(paths: string[]): string[] {
  const folders = paths[0].match(/[^/\\]*[/\\](?!$)/g) ?? [];
  const shared = (): boolean => paths.every((path) => path.startsWith(folders.join("")));
  while (!shared()) folders.pop();
  return paths.map((path) => path.slice(folders.join("").length));
}
