import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { dogWithClips } from "./clips";
import { DOG, HOSTILE, pose, rig } from "./command";
import { DRAWN, PHONE, choose, look, press, text, visit, watch } from "./harness";

const { page: dog, summary } = rig("dog", DOG);

test("the rig is drawn, and each control changes the view", () =>
  visit(dog, async (page) => {
    assert((await look(page)).coloured > DRAWN);
    const changes = await watch(page);
    await changes("slider", page.getByRole("slider").fill("3"));
    await changes("skeleton", press(page, "Show the skeleton"));
    const rigged = await look(page);
    await changes("real pose", choose(page, "Real"));
    assert(Math.abs((await look(page)).coloured / rigged.coloured - 1) < 0.03);
    await changes("error", choose(page, "Error"));
    assert.match(await text(page, ".legend"), /Error/);
    const posed = await look(page);
    await page.getByRole("slider").fill("0");
    assert((await look(page)).coloured < posed.coloured / 2, "the reference has little error");
    assert.equal(await text(page, "code"), summary.command);
  }));

test("a bone is chosen in the view, in the table or from its child", () =>
  visit(dog, async (page) => {
    const all = await look(page);
    await page.locator("canvas").click();
    const chosen = await text(page, "tr[aria-current=true] .tag");
    assert.match(await text(page, ".legend"), new RegExp(`^Weight of ${chosen}00.51$`));
    const one = await look(page);
    assert(one.coloured > 0 && one.coloured < 0.7 * all.coloured);
    await page.keyboard.press("Escape");
    await page.locator("canvas").blur();
    assert.deepEqual(await look(page), all);

    const child = summary.parents.findIndex((parent) => parent >= 0);
    const parent = `Bone ${summary.names[summary.parents[child]]}`;
    await page.locator("td .tag").getByTitle(summary.names[child], { exact: true }).click();
    await press(page, parent);
    assert.equal(await text(page, ".details h2"), parent);
  }));

test("the curve marks the worst frame, follows the player and steers it", () =>
  visit(dog, async (page) => {
    const { frame, rms_error } = summary.worst_frame;
    const mark = page.locator(".marked");
    await press(page, "Show the worst frame");
    assert.equal(await text(page, ".caption b"), `Frame ${frame}`);
    assert((await text(page, "output")).includes(rms_error.toFixed(3)));
    const cursor = await page.locator(".cursor").getAttribute("transform");
    assert.equal(cursor, `translate(${await mark.getAttribute("cx")})`);
    await page.getByRole("slider").fill("0");
    assert.notEqual(await page.locator(".cursor").getAttribute("transform"), cursor);
    await mark.click();
    assert.equal(await page.getByRole("slider").inputValue(), String(frame));
  }));

test("frames have the numbers that the command takes, and one put in front has none", () => {
  const input = [DOG, "--reference", dogWithClips(["walk"]), "--frames", "3::2", "--bones", "6"];
  const { page: thinned, summary } = rig("thinned", ...input);
  return visit(thinned, async (page) => {
    assert.equal(await text(page, ".caption > span"), "clips.gltf (unanimated)");
    assert.equal(await page.locator(".cursor").count(), 0);
    await page.getByRole("slider").fill("2");
    assert.match(await text(page, ".caption"), /^Frame 5\s*pose5\.obj$/);
    const worst = new RegExp(`^Frame ${summary.worst_frame.frame}\\s*${summary.worst_frame.name}$`);
    await press(page, "Show the worst frame");
    assert.match(await text(page, ".caption"), worst);
    await page.getByRole("slider").fill("0");
    await page.locator(".marked").click();
    assert.match(await text(page, ".caption"), worst);
  });
});

test("only the picked subject is shown, also with one bone", () => {
  const subjects = ["--subject", pose(0), pose(1), "--subject", pose(4), pose(5), pose(6)];
  return visit(
    rig("second", ...subjects, "--pick-subject", "1", "--bones", "1").page,
    async (page) => {
      assert((await look(page)).coloured > DRAWN);
      assert.equal(await page.getByRole("slider").getAttribute("max"), "2");
      assert.equal(await page.locator("select").count(), 0);
      assert.match(await text(page, ".notices li"), /^the rig fits poorly/i);
    },
  );
});

test("clips' names stay text, in a narrow, dark window", () => {
  const use = async (page: Page): Promise<void> => {
    assert.deepEqual(await page.locator(".clips dt").allInnerTexts(), ["walk", HOSTILE]);
    await page.getByLabel("Clip").selectOption({ index: 2 });
    assert((await look(page)).coloured > DRAWN);
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  };
  return visit(rig("clips", dogWithClips(["walk", HOSTILE]), "--bones", "6").page, use, PHONE);
});
