// Opens reports in headless Chromium.

import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { type BrowserContextOptions, type Page, chromium } from "playwright-core";

export const DRAWN = 0.03;
export const PHONE = {
  viewport: { width: 360, height: 740 },
  colorScheme: "dark",
  hasTouch: true,
} as const;

/** Another page, to leave a report for. */
export const AWAY = "about:blank";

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
export const text = async (page: Page, selector: string): Promise<string> =>
  (await page.locator(selector).textContent()) ?? "";

/** Saves the view, as a user does. */
export async function save(page: Page): Promise<{ name: string; png: Buffer }> {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    press(page, "Save the view as PNG"),
  ]);
  return { name: download.suggestedFilename(), png: readFileSync(await download.path()) };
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
    (request) => [url, AWAY].includes(request.url()) || faults.push(`requested ${request.url()}`),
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

export interface Pixel {
  x: number;
  y: number;
  rgb: number[];
}

/** Those of a picture's pixels that have a strong colour, on a grid of this `step`. */
export async function colouredPixels(page: Page, png: Buffer, step = 1): Promise<Pixel[]> {
  const find = async ([base64, step]: readonly [string, number]): Promise<string> => {
    const image = await createImageBitmap(
      new Blob([Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))]),
    );
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    if (!context) throw new Error("no canvas");
    context.drawImage(image, 0, 0);
    const { data } = context.getImageData(0, 0, width, height);
    const pixels: Pixel[] = [];
    for (let y = 0; y < height; y += step) {
      for (let x = 0; x < width; x += step) {
        const rgb = [...data.subarray(4 * (y * width + x), 4 * (y * width + x) + 3)];
        if (Math.max(...rgb) - Math.min(...rgb) >= 40) pixels.push({ x, y, rgb });
      }
    }
    // Playwright passes one text far faster than many objects.
    return JSON.stringify(pixels);
  };
  return JSON.parse(await page.evaluate(find, [png.toString("base64"), step] as const));
}

export const sizeOf = (png: Buffer): number[] => [png.readUInt32BE(16), png.readUInt32BE(20)];

export async function measure(page: Page, png: Buffer, step = 1): Promise<Look> {
  const [pixels, [width, height]] = [await colouredPixels(page, png, step), sizeOf(png)];
  const add = (digest: number, { x, y, rgb: [r, g, b] }: Pixel): number =>
    (Math.imul(digest, 31) + y * width + x + r + 3 * g + 7 * b) | 0;
  return {
    coloured: (pixels.length * step ** 2) / (width * height),
    digest: pixels.reduce(add, 0),
  };
}

/** The 3D view, without its legend and tools. */
export const snapshot = (page: Page): Promise<Buffer> =>
  page
    .locator("canvas")
    .screenshot({ mask: [page.locator(".legend, .camera-tools")], maskColor: "#888" });

export const look = async (page: Page): Promise<Look> => measure(page, await snapshot(page));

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
