// Makes reports with the meshseg command, and opens them in headless Chromium.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";

const ROOT = resolve(import.meta.dirname, "../../../..");
const MESHSEG = process.env.MESHSEG ?? join(ROOT, "target/debug/meshseg");
export const DOG = join(ROOT, "fixtures/dog");
export const scratch = mkdtempSync(join(tmpdir(), "meshseg-viewer-"));

const executablePath = (process.env.PATH ?? "")
  .split(delimiter)
  .map((folder) => join(folder, "chromium"))
  .find(existsSync);
assert(executablePath, "the tests need chromium on the PATH");
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });

after(async () => {
  await browser.close();
  rmSync(scratch, { recursive: true });
});

/** Runs `meshseg segment`, and gives the path of its report. */
export function segment(name: string, ...args: string[]): string {
  execFileSync(MESHSEG, ["segment", ...args, "-o", join(scratch, name)], { stdio: "pipe" });
  return join(scratch, name, "report.html");
}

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
