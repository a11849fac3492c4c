// @module-tag tools
// Firefox has its own handling of storage, streams and history. Playwright drives only its own build of it, so this file
// uses Puppeteer.
import { execSync } from "node:child_process";
import puppeteer from "puppeteer-core";
import { expect, onTestFinished, test } from "vitest";
import { eventually } from "../support/daemon.ts";
import { startDashboard } from "../support/dashboard.ts";
import { needs } from "../support/scratch.ts";
import { createDaemonWorld } from "../support/world.ts";

const FIREFOX = "command -v firefox-esr || command -v firefox";

test("Firefox signs in, keeps the place and a draft, and reconnects", async (context) => {
  needs(context, FIREFOX);
  const world = await createDaemonWorld();
  await world.goal("count up", "--run", "seq 1200 > a.txt");
  const { url, stop } = await startDashboard(world);

  const executablePath = execSync(FIREFOX, { encoding: "utf8" }).trim();
  const browser = await puppeteer.launch({ browser: "firefox", executablePath, env: world.env });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  const see = (text) => eventually(() => page.evaluate("document.body.innerText")).toMatch(text);
  const expectPosition = (y) => eventually(() => page.evaluate("Math.round(scrollY)")).toBe(y);

  await page.goto(url.origin);
  await see("Open the link from your terminal");
  await page.goto(url.href);
  await see("count up");
  expect(await page.evaluate("location.href")).toBe(`${url.origin}/`);
  await page.type("textarea", "half a goal");

  await page.goto(`${url.origin}/goals/1/diff`);
  await page.locator("button.more").click();
  await see(/Show more \(20\d lines left/);
  await page.evaluate(
    "new Promise((done) => { scrollTo(0, 15000); addEventListener('scroll', () => scrollY === 15000 && done()) })",
  );
  await page.reload();
  await see(/Show more \(20\d lines left/);
  await expectPosition(15_000);

  await page.evaluate("document.querySelector('.brand').click()");
  await see("Nothing is running");
  expect(await page.evaluate("document.querySelector('textarea').value")).toBe("half a goal");
  await page.evaluate("history.back()");
  await see(/Show more \(20\d lines left/);
  await expectPosition(15_000);

  await stop();
  await see("Disconnected");
  const other = await browser.newPage();
  await other.goto((await startDashboard(world, ["--no-open", "--port", url.port])).url.href);
  await page.bringToFront();
  await see("Daemon running");
  expect(faults).toEqual([]);
});
