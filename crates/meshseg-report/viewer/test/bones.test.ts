// What the rig's page says about bones and errors, and how a bone is chosen.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { RigDetails } from "../src/rig/details";
import { DOG, HOSTILE, edited, rig } from "./command";
import { PHONE, choose, colouredPixels, look, press, snapshot, text, visit } from "./harness";
import { debris, strap } from "./shapes";

const dog = rig("dog", DOG, "--bones", "16");
const fact = (page: Page, name: string): Promise<string> =>
  text(page, `dt:text-is("${name}") + dd`);
const chooseBone = (page: Page, name: string): Promise<void> =>
  page.locator("td .tag").getByTitle(name, { exact: true }).click();

test("a click chooses the bone that is strongest at that very place", () => {
  const { page: file, summary } = rig("strap", strap(), "--bones", "2");
  return visit(file, async (page) => {
    await press(page, "Show the skeleton");
    // Bone 0 is blue and bone 1 orange, and the surface blends them by weight.
    const pixels = await colouredPixels(page, await snapshot(page), 45);
    const clear = pixels.filter(({ rgb: [r, , b] }) => r - b > 60 || b - r > 30);
    assert(clear.length > 12);
    for (const { x, y, rgb } of clear) {
      await page.locator("canvas").click({ position: { x, y } });
      const expected = summary.names[Number(rgb[0] > rgb[2])];
      assert.equal(await text(page, ".details h2"), `Bone ${expected}`, `at ${x}, ${y}`);
      await page.keyboard.press("Escape");
    }
  });
});

test("the terminal's warning, the errors and a missed target are on the page", () => {
  const options = ["--bones", "6", "--max-error", "0.01%", "--stretch", "--influences", "8"];
  const { page: file, summary, stderr } = rig("missed", DOG, ...options);
  return visit(file, async (page) => {
    assert.equal(`warning: ${await text(page, ".warning")}\n`, stderr);
    assert.equal(await fact(page, "Target"), "missed");
    assert.equal(await fact(page, "Normal error"), `${summary.normal_error.toFixed(1)}°on average`);
    const units = (length: number): string => `${Number(length.toPrecision(3))} units`;
    assert.equal(
      await fact(page, "RMS error"),
      `${summary.rms_error.toFixed(3)}%${units(summary.rms_distance)}`,
    );
    assert((await fact(page, "Largest error")).endsWith(units(summary.max_distance)));
    assert.equal(await fact(page, "bake"), "yes");
    await choose(page, "Error");
    assert.equal((await look(page)).coloured, 0, "all of the weights are used at rest");
    await page.getByRole("slider").fill("4");
    assert((await look(page)).coloured > 0);
  });
});

test("a given skeleton shows its errors before, its own names and its idle bones", () => {
  const file = edited<{ details: RigDetails }>(dog.page, ({ details }) => {
    details.summary.before = { rms_error: 1.5, max_error: 7, normal_error: 12 };
    details.summary.names[3] = HOSTILE;
    details.summary.parents[3] = -1;
    details.led[3] = details.weighted[3] = 0;
  });
  const use = async (page: Page): Promise<void> => {
    assert.match(await fact(page, "RMS error"), /was 1\.500%$/);
    assert.match(await fact(page, "Largest error"), /was 7\.000%$/);
    assert.match(await fact(page, "Normal error"), /was 12\.0°$/);
    await chooseBone(page, HOSTILE);
    assert.equal(await text(page, ".details h2"), `Bone ${HOSTILE}`);
    assert.equal(await fact(page, "Weighs on"), "no vertex");
    assert.equal(await fact(page, "Parent"), "none");
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  };
  return visit(file, use, PHONE);
});

test("16 bones have 16 colours", () =>
  visit(dog.page, async (page) => {
    const colours = await page
      .locator("td .swatch")
      .evaluateAll((swatches) => swatches.map((swatch) => swatch.style.background));
    assert.equal(new Set(colours).size, 16);
  }));

test("choosing a bone keeps the error's colours only on its region", () =>
  visit(dog.page, async (page) => {
    await page.getByRole("slider").fill("4");
    await choose(page, "Error");
    const all = await look(page);
    await chooseBone(page, dog.summary.names[1]);
    const one = await look(page);
    assert(one.coloured > 0 && one.coloured < all.coloured / 2);
    assert.match(await text(page, ".legend"), /^Error/);
  }));

const block = rig("block", ...debris(11), "--bake");

test("a bone and its piece show through all that hides them", () =>
  visit(block.page, async (page) => {
    await press(page, "Show the skeleton");
    await page.locator(".scroller").evaluate((list) => (list.scrollTop = list.scrollHeight / 2));
    // It is in the very middle of the block.
    await chooseBone(page, block.summary.names[665]);
    const pixels = await colouredPixels(page, await snapshot(page));
    const count = (is: (rgb: number[]) => boolean): number =>
      pixels.filter(({ rgb }) => is(rgb)).length;
    assert(count(([r, g, b]) => b > g && g > r + 50) > 20, "the blue joint");
    assert(count(([r, g]) => r > g + 20) > 20, "the purple of full weight");
  }));

test("any of over a thousand bones can be reached, with few rows in the page", () =>
  visit(block.page, async (page) => {
    assert.equal(block.summary.bones, 1331);
    assert.equal(await page.locator("tbody tr").count(), 300);
    await page.locator(".scroller").evaluate((list) => (list.scrollTop = list.scrollHeight));
    await chooseBone(page, block.summary.names[1330]);
    assert.equal(await fact(page, "Parent"), "still root");
    await page.locator("canvas").click();
    const name = await text(page, "tr[aria-current=true] .tag");
    assert.notEqual(name, block.summary.names[1330]);
    assert.equal(await text(page, ".details h2"), `Bone ${name}`);
    const [row, list] = await Promise.all(
      ["tr[aria-current=true]", ".scroller"].map((part) => page.locator(part).boundingBox()),
    );
    assert(row && list && row.y > list.y && row.y < list.y + list.height, "its row is in view");
  }));
