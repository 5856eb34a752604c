// What both kinds of page share: the table, the camera, the player and the saved picture.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { menuNames, shortNames } from "../src/core/names";
import type { Clip } from "../src/core/timeline";
import type { Summary } from "../src/segment/summary";
import { DOG, edited, pose, scratch, segment } from "./command";
import {
  AWAY,
  DRAWN,
  PHONE,
  choose,
  colouredPixels,
  look,
  measure,
  press,
  save,
  sizeOf,
  text,
  visit,
  watch,
} from "./harness";

const summaryOf = (report: string): Summary =>
  JSON.parse(readFileSync(join(report, "../summary.json"), "utf8"));

const plain = segment("dog", DOG);
const dog = edited<{ details: { clips: Clip[] } }>(plain, ({ details }) => {
  details.clips = [
    { name: "walk", frames: [1, 2, 3, 4], times: [0, 0.2, 0.4, 0.6], steps: [0, 1, 2, 3] },
    { name: "sit", frames: [5, 6], times: [0, 1], steps: [0, 1] },
  ];
});

const labels = join(scratch, "slices.seg");
const { faces } = summaryOf(plain);
writeFileSync(labels, Array.from({ length: faces }, (_, face) => (face / 50) | 0).join("\n"));
const slices = segment("slices", DOG, "--labels", labels);

const anglesOf = async (page: Page): Promise<string> =>
  (await save(page)).name.replace(/.*(az\d+-el\d+)\.png/, "$1");

test("after Back, the controls and the view agree", () =>
  visit(dog, async (page) => {
    const first = await look(page);
    await choose(page, "Error");
    await page.getByLabel("Clip").selectOption("walk");
    await page.getByRole("slider").fill("2");
    await page.goto(AWAY);
    await page.goBack();
    assert.deepEqual(await look(page), first);
    assert(await page.getByRole("radio", { name: "Parts" }).isChecked());
    assert.equal(await page.getByRole("slider").inputValue(), "0");
    assert.equal(await page.getByLabel("Clip").inputValue(), "All frames");
  }));

test("sorting shows the top of the list, marks the column and reverses", () =>
  visit(slices, async (page) => {
    const parts = summaryOf(slices).part_details.toSorted((a, b) => b.error - a.error);
    await page.locator("tbody tr").last().click();
    for (const [order, top] of [
      ["descending", parts[0]],
      ["ascending", parts[parts.length - 1]],
    ] as const) {
      await press(page, "Sort by error");
      assert.equal(await page.locator(".scroller").evaluate((list) => list.scrollTop), 0);
      assert.equal(await text(page, "tbody tr:first-child .tag"), String(top.part));
      assert.equal(await text(page, "th[aria-sort]"), "Error");
      assert.equal(await page.locator("th[aria-sort]").getAttribute("aria-sort"), order);
    }
  }));

test("dozens of parts have a colour each", () => {
  const colours = summaryOf(slices).part_details.map((part) => String(part.colour));
  assert.equal(new Set(colours).size, Math.ceil(faces / 50));
});

test("the camera keeps its angle when the clip changes or it starts to follow", () =>
  visit(dog, async (page) => {
    const first = await anglesOf(page);
    await page.locator("canvas").dragTo(page.locator(".legend"), { force: true });
    const turned = await anglesOf(page);
    assert.notEqual(turned, first);
    await page.getByLabel("Clip").selectOption("sit");
    await press(page, "Follow the figure");
    assert.equal(await anglesOf(page), turned);
  }));

test("the keyboard alone orbits, zooms and chooses, and the focus stays in sight", () =>
  visit(dog, async (page) => {
    const tabTo = async (selector: string): Promise<void> => {
      for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
        assert(presses < 20, `Tab reaches ${selector}`);
        await page.keyboard.press("Tab");
      }
    };
    const outline = (selector: string): Promise<string> =>
      page.locator(selector).evaluate((element) => getComputedStyle(element).outlineStyle);

    await tabTo("canvas");
    assert.equal(await outline("canvas"), "solid");
    await page.keyboard.press("Space");
    assert.match(await text(page, ".details h2"), /^Part \d+$/);
    await page.keyboard.press("Escape");
    const changes = await watch(page);
    for (const key of ["ArrowLeft", "ArrowUp", "Shift+ArrowRight"])
      await changes(key, page.keyboard.press(key));
    const far = await look(page);
    await page.keyboard.press("+");
    assert((await look(page)).coloured > 1.2 * far.coloured);

    await tabTo("table");
    for (const key of ["Home", "ArrowDown", "ArrowDown", "Space"]) await page.keyboard.press(key);
    assert.equal(await text(page, ".details h2"), "Part 2");
    assert.equal(await outline("tr[aria-current=true]"), "solid");
    await tabTo(".links button");
    await page.keyboard.press("Enter");
    const [neighbour] = summaryOf(plain).part_details[2].neighbours;
    assert.equal(await text(page, ".details:focus h2"), `Part ${neighbour}`);
    assert.equal(await outline(".details"), "solid");
  }));

test("long names keep what tells them apart", () => {
  const take = (n: number): string => `a_long_capture_session_take_${n}_cleaned_and_smoothed.obj`;
  assert.deepEqual(shortNames([take(9), take(10)]), ["…take_9_cleaned…", "…take_10_cleaned…"]);
  assert.deepEqual(shortNames(["pose1.obj", "pose2.obj"]), ["pose1.obj", "pose2.obj"]);
  const alike = ["x", take(1), take(2)];
  assert.equal(new Set(menuNames(alike)).size, 3);
});

test("a phone shows the part of a name that differs", () => {
  const subjects = [1, 2].flatMap((subject) => {
    const folder = join(scratch, `a_long_name_that_all_of_them_share_actor_${subject}`);
    mkdirSync(folder);
    for (const n of [0, 1, 2])
      copyFileSync(pose(n), join(folder, `a_long_name_that_all_share_${subject}_frame_${n}.obj`));
    return ["--subject", folder];
  });
  const use = async (page: Page): Promise<void> => {
    assert.deepEqual(await page.locator("option").allTextContents(), ["…actor_1", "…actor_2"]);
    await page.getByRole("slider").fill("2");
    assert.equal(await text(page, ".caption > span"), "…frame_2.obj");
    const cut = await page
      .locator("h1, .caption span")
      .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).length);
    assert.equal(cut, 0);
  };
  return visit(segment("long", ...subjects), use, PHONE);
});

test("on a phone the caption names the clip, and a tapped row stays under the finger", () => {
  const use = async (page: Page): Promise<void> => {
    await page.getByRole("slider").fill("5");
    assert.equal(await text(page, ".caption div .elided"), "sit");
    const row = page.locator("tbody tr").nth(4);
    await row.scrollIntoViewIfNeeded();
    const before = await row.boundingBox();
    await row.tap();
    assert.equal(await text(page, ".details h2"), "Part 4");
    assert.deepEqual(await row.boundingBox(), before);
  };
  return visit(dog, use, PHONE);
});

test("a saved picture is fit to print, has its scale and is named for the view", () =>
  visit(dog, async (page) => {
    const parts = await save(page);
    assert.match(parts.name, /^dog-real-parts-frame-0-az\d+-el\d+\.png$/);
    assert((await measure(page, parts.png, 10)).coloured > DRAWN);
    await choose(page, "Error");
    await page.getByRole("slider").fill("3");
    const shown = await look(page);
    const error = await save(page);
    assert.match(error.name, /^dog-real-error-frame-3-/);
    const [width, viewHeight] = sizeOf(parts.png);
    assert.equal(width, 3000);
    const scale = (await colouredPixels(page, error.png, 10)).filter(({ y }) => y > viewHeight);
    const hottest = scale.reduce((a, b) => (b.x > a.x ? b : a));
    [122, 30, 120].forEach((value, i) => assert(Math.abs(hottest.rgb[i] - value) < 6));
    assert.deepEqual(await look(page), shown);
  }));

test("a slow device drops frames and keeps the speed", () =>
  visit(dog, async (page) => {
    await page.getByLabel("Clip").selectOption("walk");
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await press(page, "Play");
    assert.equal(await text(page, ".caption b"), "Frame 2");
    // The page gets a single turn in all this time.
    await page.clock.fastForward(420);
    assert.equal(await text(page, ".caption b"), "Frame 4");
  }));
