// @module-tag tools
// The dashboard keeps what was typed, the place on the page, and the connection.
import { once } from "node:events";
import { createServer } from "node:http";
import { basename } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { closeBrowser, openPage, openProfile } from "../support/browser.ts";
import { CHROMIUM } from "../support/chromium.mjs";
import { deferredReply, eventually } from "../support/daemon.ts";
import { startDashboard } from "../support/dashboard.ts";
import { write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { createDaemonWorld, say } from "../support/world.ts";

afterAll(closeBrowser);

test("the token serves reloads, new tabs and live updates, and another port of the same host gets nothing", async (context) => {
  needs(context, CHROMIUM);
  const world = await createDaemonWorld();
  const { url, stop } = await startDashboard(world);
  const profile = await openProfile();
  const open = async (address) => {
    const page = await profile.newPage();
    await page.goto(String(address));
    return page;
  };

  const first = await open(new URL(`/goals?q=note&token=${url.searchParams.get("token")}`, url));
  await first.getByText("Daemon stopped").waitFor();
  expect(first.url()).toBe(`${url.origin}/goals?q=note`);
  await first.reload();
  await first.getByText("Daemon stopped").waitFor();

  const second = await open(`${url.origin}/?token=stale`);
  await second.getByText("No goals yet").waitFor();
  await world.goal("write a note", "--run", "touch note.txt");
  await second.getByText("write a note").first().waitFor();

  const received = [];
  const other = createServer((request, response) => response.end(String(received.push(request.headers))));
  await once(other.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => other.close().closeAllConnections());
  const neighbour = await open(`http://127.0.0.1:${other.address().port}/api/goals`);
  expect(await neighbour.evaluate("localStorage.length")).toBe(0);
  expect(await profile.cookies()).toEqual([]);
  expect(JSON.stringify(received)).not.toContain(url.searchParams.get("token"));

  // An open tab goes on by itself once the link of a new server has been opened in another.
  await stop();
  await second.getByText("Disconnected").first().waitFor();
  await open((await startDashboard(world, ["--no-open", "--port", url.port])).url);
  await second.getByText("Daemon running").waitFor();
});

test("Back and a reload return to the same place in a long diff", async (context) => {
  needs(context, CHROMIUM);
  const world = await createDaemonWorld();
  await world.goal("count up", "--run", "seq 1200 > a.txt; seq 10 > b.txt");
  const { url } = await startDashboard(world);
  const { page, see, press } = await openPage(url);
  const position = () => page.evaluate("Math.round(scrollY)");

  await page.goto(new URL(`/goals/1/diff${url.search}`, url).href);
  await press(/Show more \(70\d lines left/);
  await see(/Show more \(20\d lines left/);
  await page.evaluate(
    "new Promise((done) => { scrollTo(0, 15000); addEventListener('scroll', () => scrollY === 15000 && done()) })",
  );

  await page.reload();
  await see(/Show more \(20\d lines left/);
  await eventually(position).toBe(15_000);

  await page.getByRole("link", { name: "Board" }).dispatchEvent("click");
  await see("Nothing is running");
  expect(await position()).toBe(0);
  await page.evaluate("history.back()");
  await see(/Show more \(20\d lines left/);
  await eventually(position).toBe(15_000);
});

test("a new goal keeps its text and folded options, and the filters keep each other", async (context) => {
  needs(context, CHROMIUM);
  const world = await createDaemonWorld({ files: { "src/a.txt": "" } });
  await world.project("other", {}).goal("work elsewhere", "--run", "touch b");
  const { url, api } = await startDashboard(world, ["--no-open", "-C", "src"], { env: { HOME: world.root } });
  const { page, see, press, follow } = await openPage(url);
  const text = page.getByLabel("What should be done?");

  await page.goto(url.href);
  expect(await page.getByLabel("Project").inputValue()).toBe(world.folder);
  await text.fill("   ");
  await press("Queue goal");
  await see("The goal is empty. Say what should be done");

  await text.fill("write a note");
  await page.getByLabel("Project").fill(`~/${basename(world.folder)}`);
  await press("Options");
  await page.getByLabel("Work by command").fill("touch note");
  await page.getByLabel("Done when").fill("test -f note");
  await page.getByLabel("Cost cap").fill("0.5");
  await follow("Trends");
  await page.goBack();
  await page.reload();
  expect(await text.inputValue()).toBe("write a note");
  await press("Options");
  await see("Options (3 set)");
  await press("Queue goal");
  await see("done · proven");
  expect(await api("goals/2")).toMatchObject({ project: world.folder, run: "touch note", limits: { maxCostUsd: 0.5 } });

  // The keyboard keeps its place when a button goes away.
  const focusedButtons = () => page.locator(":focus > button").allTextContents();
  await page.getByRole("button", { name: "Apply" }).press("Enter");
  await page.getByRole("button", { name: "Apply to my files" }).press("Enter");
  await eventually(focusedButtons).toContain("Undo apply");
  await page.getByRole("button", { name: "Undo apply" }).press("Enter");
  await eventually(focusedButtons).toContain("Apply");

  await follow("Board");
  expect(await text.inputValue()).toBe("");
  await follow("Goals");
  await follow("failed");
  await page.getByRole("searchbox").fill("note");
  await see("No failed goal has those words");
  await follow("done");
  await eventually(() => page.locator(".rows .title").allTextContents()).toEqual(["write a note"]);
});

test("a note outlasts the end of its goal, and becomes a revision", async (context) => {
  needs(context, CHROMIUM);
  const held = deferredReply();
  const world = await createDaemonWorld({ worker: ({ turn }) => [held.reply][turn] ?? say("Done.") });
  await world.goal("-d", "write a note");
  const { url, api } = await startDashboard(world);
  const { page, see, press } = await openPage(url);

  await page.goto(new URL(`/goals/1${url.search}`, url).href);
  await press("Add a note");
  await page.keyboard.type("and sign");
  held.resolve(write("note.txt", "hello\n"));
  await see("The goal is done, so a note is too late");
  await page.keyboard.type(" it");
  await press("Queue it as a revision");
  await page.waitForURL("**/goals/2");
  expect(await api("goals/2")).toMatchObject({ text: "and sign it", revises: 1 });
});
