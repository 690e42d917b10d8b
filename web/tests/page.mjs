// Drives the built page in headless Chromium. FARSIDE names the native program to compare it with.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";

const PAGE = new URL("../../target/web/farside.html", import.meta.url);
const NATIVE = process.env.FARSIDE ?? new URL("../../target/debug/farside", import.meta.url).pathname;

const folder = mkdtempSync(join(tmpdir(), "farside-"));
const browser = await chromium.launch({
  executablePath:
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-background-networking", "--disable-component-update"],
});
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @typedef {import("playwright-core").Page} Page */

/**
 * Runs `steps` on the page once it shows a picture, and fails on any error or any request for another file.
 * @param {string} link
 * @param {(page: Page) => Promise<void>} steps
 * @param {import("playwright-core").BrowserContextOptions} options
 */
async function visit(link, steps, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 700 }, ...options });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("request", (request) => /^(file|blob|data):/.test(request.url()) || troubles.push(request.url()));
  await page.goto(`${PAGE}#${link}`);
  await page.waitForSelector("body[data-level]");
  await steps(page);
  await page.close();
  assert.deepEqual(troubles, []);
}

/** @param {Page} page */
async function picture(page) {
  const address = await page.$eval("canvas", (canvas) => canvas.toDataURL());
  return PNG.sync.read(Buffer.from(address.split(",")[1], "base64"));
}

/**
 * @param {Page} page
 * @param {string} selector
 * @param {string | RegExp} hasText
 */
const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

/**
 * @param {Page} page
 * @param {string} name
 */
const press = (page, name) => page.getByRole("button", { name }).first().click();

test("it is one file of under 5 MB", () => assert.ok(statSync(PAGE).size < 5e6));

for (const [level, camera, time] of [
  ["showcase", "hall", "3"],
  ["showcase", "cistern", "7"],
  ["windmill", "0,3,12,10,0", "2"],
]) {
  test(`${level} from ${camera} has the native program's pixels`, () =>
    visit(`level=${level}&camera=${camera}&time=${time}&stopped=on&size=480x270`, async (page) => {
      const file = join(folder, "native.png");
      execFileSync(NATIVE, ["render", level, "--camera", camera, "--time", time, "--size", "480x270", "-o", file]);
      const [own, native] = [(await picture(page)).data, PNG.sync.read(readFileSync(file)).data];
      assert.equal(native.filter((byte, index) => byte !== own[index]).length, 0);
    }));
}

test("it starts on the tour, and its controls, keys and link work", () =>
  visit("", async (page) => {
    await shows(page, "#caption", /\w/);
    await page.selectOption("#level", "three-rooms");
    await page.waitForSelector("body[data-level=three-rooms]");
    await press(page, "By distance");
    await press(page, "sectors");
    await press(page, "Portals cull");
    await shows(page, "#status", /\(tour\)\s+splits off, farthest, portals off, sectors/);
    await shows(page, "#legend", "one colour for each sector");
    await page.keyboard.down("KeyW");
    await shows(page, "#status", "(walk)");
    await page.keyboard.up("KeyW");
    await page.waitForURL(/camera=/);
    await visit(page.url().split("#")[1], (again) =>
      shows(again, "#status", /link\)\s+splits off, farthest, portals off, sectors/),
    );
    await press(page, "Benchmark");
    await shows(page, "#result", /\d ms a frame/);
  }));

test("a file of one's own opens, and a bad one says what is wrong as plain text", () =>
  visit("level=planks&light=off", async (page) => {
    const file = (/** @type {string} */ name, /** @type {string} */ text) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    });
    await page.setInputFiles("#files", file("<b>.obj", "v 1 2"));
    await shows(page, "#message", "<b>.obj:1:");
    const square = "mtllib a.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4";
    await page.evaluate(
      (texts) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of texts) dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
      },
      [
        ["a.mtl", "newmtl m\nKd 0 1 0"],
        ["a.obj", square],
      ],
    );
    await page.waitForSelector("body[data-level='a.obj']");
    const { data, width, height } = await picture(page);
    const middle = 4 * ((height >> 1) * width + (width >> 1));
    assert.deepEqual([...data.subarray(middle, middle + 3)], [0, 255, 0]);
  }));

test("on a phone nothing overflows, and a tap solves the first puzzle", () =>
  visit(
    "level=planks",
    async (page) => {
      await press(page, "Puzzles");
      await shows(page, "#lab", /[1-9]\d* with your 0 planes/);
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
      const box = await page.locator("canvas").boundingBox();
      assert.ok(box);
      await page.touchscreen.tap(box.x + 0.3 * box.width, box.y + 0.27 * box.height);
      await shows(page, "#lab.solved", "Solved");
      const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Save")]);
      assert.match(readFileSync(await download.path(), "utf8"), /\[puzzle\][^$]*\[\[split\]\]/);
    },
    { viewport: { width: 360, height: 720 }, hasTouch: true, isMobile: true },
  ));

test("each of the lesson's figures is live", () =>
  visit("tab=lesson&level=planks&size=320x180", async (page) => {
    const figures = await page.locator("#lesson .figure").all();
    assert.ok(figures.length >= 8);
    for (const figure of figures) {
      const before = await page.$eval("canvas", (canvas) => canvas.toDataURL());
      await figure.evaluate((button) => /** @type {HTMLElement} */ (button).click());
      await page.waitForFunction((old) => document.querySelector("canvas")?.toDataURL() !== old, before);
      assert.equal(await page.locator("#message.fault:not(:empty)").count(), 0);
    }
  }));
