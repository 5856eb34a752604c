// Opens reports in headless Chromium.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";

export const DRAWN = 0.03;

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert(executablePath, "the tests need chromium on the PATH");
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });

after(() => browser.close());

export const choose = (page: Page, name: string) =>
  page.getByRole("radio", { name, exact: true }).check();
export const press = (page: Page, name: string) =>
  page.getByRole("button", { name, exact: true }).click();

/** Opens a file, and fails if it logs a complaint or makes a request while it is used. */
export async function visit(
  file: string,
  use: (page: Page) => Promise<void>,
  options: BrowserContextOptions = {},
): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1000, height: 700 }, ...options });
  const url = pathToFileURL(file).href;
  const faults: string[] = [];
  // The software renderer remarks on each screenshot.
  page.on(
    "console",
    (message) =>
      message.text().includes("GPU stall due to ReadPixels") || faults.push(message.text()),
  );
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "request",
    (request) => request.url() === url || faults.push(`requested ${request.url()}`),
  );
  try {
    await page.goto(url);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

export interface Look {
  /** The share of pixels that have a strong colour. The background has none. */
  coloured: number;
  /** Changes whenever any of them does. */
  digest: number;
}

export function measure(page: Page, png: Buffer): Promise<Look> {
  return page.evaluate(async (base64) => {
    const image = await createImageBitmap(
      new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]),
    );
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    if (!context) throw new Error("no canvas");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, image.width, image.height);
    let [coloured, digest] = [0, 0];
    for (let at = 0; at < data.length; at += 4) {
      const [r, g, b] = data.subarray(at, at + 3);
      if (Math.max(r, g, b) - Math.min(r, g, b) < 40) continue;
      coloured += 4 / data.length;
      digest = (Math.imul(digest, 31) + at + r + 3 * g + 7 * b) | 0;
    }
    return { coloured, digest };
  }, png.toString("base64"));
}

/** What the 3D view shows, without its legend. */
export async function look(page: Page): Promise<Look> {
  const png = await page
    .locator("canvas")
    .screenshot({ mask: [page.locator(".legend")], maskColor: "#888" });
  return measure(page, png);
}

/** Gives a check that an action makes the 3D view differ from all that it showed before. */
export async function watch(
  page: Page,
): Promise<(what: string, act: Promise<unknown>) => Promise<void>> {
  const seen = [(await look(page)).digest];
  return async (what, act) => {
    await act;
    const { digest } = await look(page);
    assert(!seen.includes(digest), what);
    seen.push(digest);
  };
}
