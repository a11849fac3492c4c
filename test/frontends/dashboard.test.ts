// @module-tag tools
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { seedSample } from "../../bench/support/seed/index.ts";
import { closeBrowser, openPage } from "../support/browser.ts";
import { CHROMIUM } from "../support/chromium.mjs";
import { deferredReply, eventually, runSql } from "../support/daemon.ts";
import { startDashboard } from "../support/dashboard.ts";
import { shell, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { createDaemonWorld, say } from "../support/world.ts";

const MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>';

afterAll(closeBrowser);

test("a goal with markup is submitted, watched, approved, read and applied in the browser", async (context) => {
  needs(context, CHROMIUM);
  const command = `seq 50000 | tee big.txt # ${"long ".repeat(200)}\u202ethe end`;
  const held = deferredReply();
  const world = await createDaemonWorld({
    settings: { permissions: { ask: ["run_command(tee *)"] } },
    worker: ({ turn }) => [held.reply, shell(command), say(MARKUP)][turn],
  });
  const { url, stop } = await startDashboard(world);
  const { page, audit, see, press, follow } = await openPage(url);

  await page.goto(url.origin);
  await see("Open the link from your terminal");
  await page.goto(url.href);
  await see("No goals yet");
  expect([page.url(), await page.evaluate("document.cookie")]).toEqual([`${url.origin}/`, ""]);
  await audit();

  // A refusal keeps what was typed, and the keyboard is enough.
  await page.getByLabel("What should be done?").fill(`Add a page ${MARKUP}`);
  await press("Options");
  await page.getByLabel("Cost cap").fill("plenty");
  await page.keyboard.press("Enter");
  await see('"plenty" is not an amount');
  await audit();
  await page.getByLabel("Cost cap").fill("20");
  await page.keyboard.press("Enter");

  await see("Waiting for the worker");
  expect(await page.locator("h1").textContent()).toBe(`Add a page ${MARKUP}`);
  await follow("Board");
  await page.getByRole("region", { name: "Running" }).getByText(MARKUP).waitFor();
  held.resolve(write("a.html", `${MARKUP}\n`));
  await page.getByRole("region", { name: "Needs you" }).getByRole("link").click();

  const whole = command.replace("\u202e", "\\u{202e}");
  expect(await page.getByRole("region", { name: "Approval" }).textContent()).toContain(whole);
  await press("Deny");
  expect(await page.getByRole("dialog").textContent()).toContain(whole);
  await audit();
  await page.keyboard.press("Escape");
  await press("Approve once");
  await see("done · unchecked");
  await page.locator(".timeline").getByText(MARKUP).first().waitFor();

  await follow("Diff");
  await page.reload();
  await page.locator(".patch").getByText(MARKUP).waitFor();
  const [patch] = await Promise.all([page.waitForEvent("download"), press("Download the patch")]);
  expect(readFileSync(await patch.path(), "utf8")).toContain(`+${MARKUP}`);
  await press("Show more (49,502 lines left)");
  await see("Show more (49,002 lines left)");
  expect(await page.locator(".patch > div").count()).toBe(1003);
  expect(await page.locator("main img, main script").count()).toBe(0);

  await press("Apply");
  await press("Apply to my files");
  await see("Applied to 2 files.");
  expect(world.read("a.html")).toBe(`${MARKUP}\n`);

  // What the command does shows too, with no daemon to tell of it.
  await world.goal("daemon", "stop");
  await see("Daemon stopped");
  await world.goal("undo", 1);
  await press("Discard");
  await press("Discard result");
  await see("done · unchecked · discarded");

  runSql(
    world,
    `WITH RECURSIVE each (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each WHERE n < 20000)
     INSERT INTO events (goal_id, time, type, data) SELECT 1, n, 'warning', json_object('message', 'number ' || n) FROM each`,
  );
  await follow("Overview");
  await see("Warning: number 20000");
  await follow("Earlier events");
  await see("Warning: number 19700");
  expect(await page.locator(".timeline > li").count()).toBe(300);

  await page.goto(new URL("/goals/9", url).href);
  await see("There is no goal 9");
  await stop();
  await see("Start it again with");
});

test("every view is accessible, in light and wide and in dark and narrow, and its buttons work", async (context) => {
  needs(context, CHROMIUM);
  const world = await createDaemonWorld();
  const { views, close } = await seedSample(join(world.root, "code"), world.env, { goals: 60, days: 20 });
  onTestFinished(close);
  const { url, api } = await startDashboard(world);
  const { page, auditEveryLook, visit, see, press, follow } = await openPage(url);

  await page.goto(url.href);
  for (const path of Object.values(views)) {
    await visit(path);
    await auditEveryLook();
    expect(await page.locator(".empty, [role=alert]").count(), path).toBe(0);
  }

  await follow("Goals");
  await follow("Next page");
  await follow("First page");
  await page.getByRole("searchbox").fill("drift");
  await eventually(() => page.locator(".rows .title").allTextContents()).toEqual([
    "Stop totals from drifting by a cent",
  ]);

  await visit(views.question);
  await page.getByLabel("Your answer").fill("Redirect it");
  await press("Send answer");
  await see("Note: Redirect it");
  await press("Add a note");
  await page.getByRole("dialog").getByRole("textbox").fill("Keep the query");
  await press("Send note");
  await see("Note: Keep the query");
  await press("Cancel goal");
  await press("Retry");
  await press("Queue again");
  await see("Queued again.");

  await visit(views.approval);
  await press("Deny");
  await page.getByLabel("Why?").fill("Not today");
  await press("Deny call");
  await see("was denied: Not today");

  await visit(views.learning);
  await see("9 won, 0 lost, 4 tied");
  await press("Edit");
  await page.getByLabel("Text").fill(`Escape ${MARKUP}`);
  await press("Save");
  await press("Pin");
  await eventually(() => api("learnings/1")).toMatchObject({ text: `Escape ${MARKUP}`, tags: ["build"], pinned: true });
  await press("Forget");
  await press("Forget for good");
  await page.waitForURL("**/learnings");
  expect((await api("learnings/1")).error).toContain("no learning");

  await follow("Schedules");
  await press("Pause");
  await eventually(async () => (await api("schedules"))[0].paused).toBe(true);
}, 300_000);
