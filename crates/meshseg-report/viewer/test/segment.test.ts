import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import type { Scene } from "../src/core/data";
import type { Clip } from "../src/core/timeline";
import type { Summary } from "../src/segment/summary";
import { DOG, HOSTILE, edited, pose, scratch, segment } from "./command";
import { DRAWN, PHONE, choose, look, measure, press, text, visit, watch } from "./harness";

const dog = segment("dog", DOG);
const summary: Summary = JSON.parse(readFileSync(join(dog, "../summary.json"), "utf8"));

test("the mesh is drawn, and each control changes the view", () =>
  visit(dog, async (page) => {
    const first = await look(page);
    assert(first.coloured > DRAWN);
    const changes = await watch(page);
    await changes("slider", page.getByRole("slider").fill("3"));
    assert.match(await text(page, ".caption"), /pose3\.obj/);
    await changes("prediction", choose(page, "Predicted"));
    await changes("error", choose(page, "Error"));
    assert.match(await page.locator(".legend").innerText(), /error/);
    await changes("confidence", choose(page, "Confidence"));
    assert.match(await page.locator(".legend").innerText(), /Confidence/);
    await choose(page, "Parts");
    await changes("up axis", choose(page, "Z"));
    await page.locator("canvas").hover();
    await changes("zoom", page.mouse.wheel(0, -300));
    await changes("orbit", page.locator("canvas").dragTo(page.locator(".tools")));

    await choose(page, "Real");
    await page.getByRole("slider").fill("0");
    await choose(page, "Y");
    await page.locator("canvas").dragTo(page.locator(".tools"));
    await press(page, "Reset the view");
    assert(Math.abs((await look(page)).coloured - first.coloured) < 1e-4);
  }));

test("the prediction is close to the real pose", () =>
  visit(dog, async (page) => {
    await page.getByRole("slider").fill("5");
    const real = await look(page);
    await choose(page, "Predicted");
    assert(Math.abs((await look(page)).coloured / real.coloured - 1) < 0.05);
  }));

test("playing moves through the frames, and pausing stops", () =>
  visit(dog, async (page) => {
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await press(page, "Play");
    await page.clock.runFor(1500);
    assert.equal(await page.getByRole("slider").inputValue(), "3");
    await press(page, "Pause");
    await page.clock.runFor(1500);
    assert.equal(await page.getByRole("slider").inputValue(), "3");
  }));

test("a part is chosen in the view, in the table or from its neighbour", () =>
  visit(dog, async (page) => {
    const current = page.locator("tr[aria-current=true] .tag");
    const all = await look(page);
    await page.locator("canvas").click();
    assert.equal(
      await page.locator(".details h2").innerText(),
      `Part ${await current.innerText()}`,
    );
    const one = await look(page);
    assert(one.coloured > 0 && one.coloured < all.coloured / 2);
    await page.keyboard.press("Escape");
    await page.locator("canvas").blur();
    assert.deepEqual(await look(page), all);

    const { size, error, neighbours } = summary.part_details[2];
    await page.locator("tbody tr").nth(2).click();
    assert.match(
      await page.locator(".details").innerText(),
      new RegExp(`${size}[^]*${error.toFixed(3)}%`),
    );
    assert.deepEqual(await page.locator(".links .tag").allInnerTexts(), neighbours.map(String));
    await press(page, `Part ${neighbours[0]}`);
    assert.equal(await current.innerText(), String(neighbours[0]));
  }));

test("the command is copied and the chains are plotted", () =>
  visit(dog, async (page) => {
    await press(page, "Copy the command");
    assert.equal(await page.evaluate(() => String(getSelection())), summary.command);
    assert.equal(await page.locator("polyline").count(), 2 * summary.chains.length);
    assert.equal(await page.locator(".notices li").count(), 0);
  }));

test("the camera follows a figure that travels far from the origin", () => {
  const folder = join(scratch, "walk");
  mkdirSync(folder);
  for (let frame = 0; frame < 4; frame++) {
    const shift = (_: string, x: string): string => `v ${Number(x) + 1e5 + 20 * frame}`;
    writeFileSync(
      join(folder, `${frame}.obj`),
      readFileSync(pose(frame), "utf8").replace(/^v (\S+)/gm, shift),
    );
  }
  return visit(segment("travel", folder), async (page) => {
    await page.getByRole("slider").fill("3");
    assert((await look(page)).coloured > DRAWN);
    await press(page, "Follow the figure");
    assert((await look(page)).coloured < DRAWN / 10);
  });
});

test("subjects are chosen by name, and names from files stay text", () => {
  const folder = join(scratch, HOSTILE);
  cpSync(DOG, folder, { recursive: true });
  return visit(
    segment("subjects", "--subject", folder, "--subject", pose(4), pose(5), pose(6)),
    async (page) => {
      assert((await page.locator("code").innerText()).includes("</script><!--<script><img"));
      assert((await page.locator("h1").innerText()).includes("<img src=x"));
      const first = await look(page);
      await page.getByLabel("Subject").selectOption({ index: 1 });
      assert.equal(await page.getByRole("slider").getAttribute("max"), "2");
      assert.notEqual((await look(page)).digest, first.digest);
      assert.equal(await page.locator("img").count(), 0);
    },
  );
});

test("a frame keeps its number when others are left out", () =>
  visit(segment("subset", DOG, "--frames", "4:"), async (page) => {
    await page.getByRole("slider").fill("1");
    assert.equal(await page.locator(".caption b").innerText(), "Frame 4");
  }));

test("clips, warnings, thinning and an interruption are shown, as text", () => {
  const file = edited<{ scene: Scene; details: { summary: Summary; clips: Clip[] } }>(
    dog,
    ({ scene, details }) => {
      scene.input.frames = 90;
      details.clips = [{ name: HOSTILE, frames: [2, 3], times: [0, 0.5], steps: [0, 1] }];
      Object.assign(details.summary, { interrupted: true, warnings: [HOSTILE] });
      details.summary.frame_names[2] = HOSTILE;
      details.summary.chains[1].trace = [];
    },
  );
  return visit(file, async (page) => {
    const [interrupted, warning, thinned] = await page.locator(".notices li").allInnerTexts();
    assert.match(interrupted, /interrupted/);
    assert.equal(warning, HOSTILE);
    assert.match(thinned, /9 of 90 frames/);
    await page.getByLabel("Clip").selectOption({ index: 1 });
    assert.equal(await text(page, ".caption > span"), HOSTILE);
    assert.equal(await page.getByRole("slider").getAttribute("max"), "1");
    assert.equal(await page.locator("img").count(), 0);
  });
});

test("hundreds of given parts fit a narrow, dark window", () => {
  const labels = join(scratch, "many.seg");
  writeFileSync(
    labels,
    Array.from({ length: summary.faces }, (_, face) => `${face % 300}\n`).join(""),
  );
  const use = async (page: Page): Promise<void> => {
    assert((await look(page)).coloured > DRAWN);
    assert.equal(await page.locator("tbody tr").count(), 300);
    assert.equal(await page.locator(".chains").count(), 0);
    assert.equal(await page.getByRole("radio", { name: "Confidence" }).count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  };
  return visit(segment("given", DOG, "--labels", labels), use, PHONE);
});

test("it works in a notebook's sandboxed frame", () => {
  const file = join(scratch, "notebook.html");
  const escaped = readFileSync(dog, "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  writeFileSync(
    file,
    `<meta charset="utf-8"><iframe sandbox="allow-scripts" width="900" height="640" srcdoc="${escaped}"></iframe>`,
  );
  return visit(file, async (page) => {
    const canvas = page.frameLocator("iframe").locator("canvas");
    assert((await measure(page, await canvas.screenshot())).coloured > DRAWN);
  });
});
