// @module-tag tools
// The dashboard explains what happened, and shows nothing that is untrue.
import { renameSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { closeBrowser, openPage } from "../support/browser.ts";
import { CHROMIUM } from "../support/chromium.mjs";
import { deferredReply, eventually, runSql } from "../support/daemon.ts";
import { startDashboard } from "../support/dashboard.ts";
import { shell, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { call, createDaemonWorld, httpError, say } from "../support/world.ts";

afterAll(closeBrowser);

async function openDashboard(context, world, path = "/") {
  needs(context, CHROMIUM);
  const { url, api } = await startDashboard(world);
  const browser = await openPage(url);
  await browser.visit(`${path}${url.search}`);
  return { ...browser, api };
}

const NODE_PROJECT = {
  "package.json": { scripts: { test: "node --test" } },
  "sum.js": "exports.sum = (a, b) => a - b;\n",
  "sum.test.js": 'require("node:test")("adds", () => require("node:assert").equal(require("./sum").sum(1, 2), 3));\n',
};

test("a failed goal shows its command, and each attempt's failing tests and output", async (context) => {
  const world = await createDaemonWorld({
    files: { ...NODE_PROJECT, "check.sh": 'echo "missing key $(cat log)"; exit 1\n' },
  });
  const until = ["--until", "sh check.sh", "--until", "npm test"];
  await world.goal("mend it", "--run", "PGPASSWORD=s3cr3t-pass date +%N > log", ...until, "--attempts", 2);
  for (const command of ["show", "logs"])
    expect((await world.raw([command, 1])).out).toMatch(
      /Attempt 1[\s\S]*missing key \d[\s\S]*Attempt 2[\s\S]*missing key \d/,
    );
  const { page, see, press, auditEveryLook } = await openDashboard(context, world, "/goals/1");

  await see("PGPASSWORD=[redacted] date +%N > log");
  const outputs = page.locator(".rejection .code", { hasText: "missing key" });
  await eventually(() => outputs.count()).toBe(1);
  await page.locator("summary", { hasText: "Attempt 1:" }).press("Enter");
  await eventually(() => outputs.count()).toBe(2);
  await auditEveryLook();

  await press("Retry");
  expect(await page.getByRole("dialog").getByRole("textbox").count()).toBe(0);
  await press("Close");
  await press("Discard");
  await page.getByLabel("Why?").fill("wrong file");
  await press("Discard result");
  await see("It was discarded, with the reason: wrong file");
  expect((await world.raw(["show", 1])).out).toContain("Discarded because: wrong file");

  await world.goal("make the tests pass", "--run", "echo >> sum.js", "--attempts", 1);
  await page.goto(page.url().replace(/1$/, "2"));
  await page.locator(".problems").getByText(/adds/).waitFor();
});

test("a plan is reviewed as a plan, and an approval does not start the attempt again", async (context) => {
  const subtasks = [
    { id: "a", title: "Write the note", instructions: "Put it in note.txt" },
    { id: "b", title: "Sign it", instructions: "Add a name", depends_on: ["a"], check: "test -f note.txt" },
  ];
  const world = await createDaemonWorld({
    settings: { permissions: { ask: ["run_command(tee *)"] } },
    planner: () => ({ calls: [{ name: "submit_plan", args: { subtasks } }] }),
    worker: ({ turn }) => [shell("echo hi | tee -a note.txt")][turn] ?? say("Done."),
  });
  await world.goal("write a note", "--plan", "review");
  const { page, see, press, auditEveryLook } = await openDashboard(context, world, "/goals/1");

  await see("Done when this passes: test -f note.txt");
  expect(await page.locator(".graph li b").allTextContents()).toEqual(["Write the note", "Sign it"]);
  await auditEveryLook();
  await press("Approve the plan");
  await press("Approve once");
  await see("Subtask a, attempt 1 goes on");
  expect(await page.getByText(/^(Subtask a, attempt 1|Plan) started/).count()).toBe(2);
});

test("an answer is safe Markdown, appears on the board, and has a transcript", async (context) => {
  const answer =
    "## Findings\n\n- **Two** callers in `a.js`\n- <img src=x onerror=alert(1)>\n\n[bad](javascript:alert(2)) [docs](https://docs.example/a) ![pixel](https://docs.example/p.png)\n\n| File | Calls |\n|---|---|\n| a.js | 2 |\n";
  const world = await createDaemonWorld({
    worker: ({ turn }) =>
      [{ calls: [{ name: "ask_user", args: { question: "Include tests?" } }] }][turn] ?? say(answer),
  });
  await world.goal("who calls sum?", "--team", "researcher");
  const { page, see, press, follow, auditEveryLook } = await openDashboard(context, world, "/goals/1");

  await page.getByLabel("Your answer").fill(" ");
  await press("Send answer");
  await see("The answer is empty.");
  await page.getByLabel("Your answer").fill("👍");
  await press("Send answer");

  const markdown = page.locator(".markdown");
  await markdown.getByRole("heading", { name: "Findings" }).waitFor();
  expect(await markdown.locator("li").allTextContents()).toEqual([
    "Two callers in a.js",
    "<img src=x onerror=alert(1)>",
  ]);
  expect(await markdown.locator("[href], [src]").evaluateAll((all) => all.map(({ protocol }) => protocol))).toEqual([
    "https:",
    "https:",
  ]);
  await auditEveryLook();

  await follow("Transcript");
  await see("Calls ask_user");
  await page.locator("summary", { hasText: "System" }).first().press("Enter");
  await auditEveryLook();
  await follow("Board");
  await page.getByRole("region", { name: "Answered" }).getByText("Findings: Two callers in a.js").waitFor();
});

test("a diff marks the hunks to read first and changed line ends, and its comments become a revision", async (context) => {
  const world = await createDaemonWorld({
    files: { ...NODE_PROJECT, "z.js": "exports.z = 1;\n", ends: "one\n", thing: "was a file\n" },
    worker: ({ turn }) =>
      [
        shell(
          "sed -i 's/a - b/a + b/' sum.js; sed -i s/1/2/ z.js; printf 'one\\r\\n' > ends; rm thing; mkdir thing; echo inner > thing/a",
        ),
      ][turn] ?? say("Done."),
  });
  expect(await world.goal("make the tests pass", "--allow-edit", "**")).toMatchObject({ status: "done" });
  const { page, see, press, api, auditEveryLook } = await openDashboard(context, world, "/goals/1/diff");
  const file = (path) => page.locator(".file", { has: page.locator("summary").getByText(path, { exact: true }) });

  await file("z.js").getByText("Read first: a hunk that no test fails without").waitFor();
  const order = await page.locator(".file summary code").allTextContents();
  expect(order.indexOf("z.js")).toBeLessThan(order.indexOf("sum.js"));
  await eventually(() => file("ends").locator(".line-end").allTextContents()).toEqual(["LF", "CRLF"]);
  await file("thing").getByText("was a file").waitFor();
  expect(await file("thing").textContent()).not.toContain("inner");

  await page.getByRole("button", { name: "Comment on removed line 1 of z.js" }).press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.getByLabel("What should change in line 1 of z.js?").waitFor();
  await page.keyboard.type("Leave this alone");
  await page.reload();
  await see("1 comment");
  await auditEveryLook();
  await press("Revise");
  await see("together with your 1 comment");
  await page.getByLabel("What should change?").fill("Do less");
  await page.keyboard.press("Control+Enter");
  await page.waitForURL("**/goals/2");
  expect((await api("goals/2")).text).toBe(
    "Do less\n\nLeave this alone\nThis is about line 1 of z.js:\n> exports.z = 2;",
  );
});

test("a goal's number is shown for each attempt, and rules can be read and forgotten", async (context) => {
  const world = await createDaemonWorld({ files: { list: "a\nb\nc\nd\n" } });
  await world.goal("shorten it", "--minimize", "wc -l < list", "--run", "sed -i 1d list", "--target", 2);
  const rule = {
    code: "TS2345",
    language: "ts",
    pattern: "f($A)",
    replacement: "g($A)",
    example: { before: "f(1)", after: "g(1)" },
  };
  runSql(
    world,
    `INSERT INTO rules (project, key, rule, state, source_goal_id, created_at) VALUES ('${world.folder}', 'k', '${JSON.stringify(rule)}', 'active', 1, 0)`,
  );
  for (const text of ["Le café est décaféiné", "Суммы храним в копейках"]) await world.goal("learnings", "add", text);
  const { page, see, press, follow, auditEveryLook } = await openDashboard(context, world, "/goals/1");

  const numbers = page.locator("section", { hasText: "Its number" }).locator("b");
  await eventually(() => numbers.allTextContents()).toEqual(["4", "3", "2"]);
  await auditEveryLook();

  await follow("Learnings");
  for (const [query, found] of [
    ["decaf CAF", "Le café"],
    ["сум коп", "Суммы"],
  ]) {
    await page.getByRole("searchbox").fill(query);
    await eventually(() => page.locator(".rows .title").allTextContents()).toEqual([expect.stringContaining(found)]);
  }

  await follow("Rules");
  await see("g($A)");
  await auditEveryLook();
  await press("Forget");
  await press("Forget rule");
  await see("No rules yet");
});

test("schedules are added, edited and removed, and show how each run ended", async (context) => {
  const world = await createDaemonWorld();
  const { page, see, press, api, auditEveryLook } = await openDashboard(context, world, "/schedules");

  await press("Add a schedule");
  await page.getByLabel("What should be done?").fill("write a note");
  await page.getByLabel("Done when").fill("test -f note");
  await page.getByLabel("Work by command").fill("touch other\nPGPASSWORD=s3cr3t-pass true");
  await page.getByLabel("When, as").fill("0 3 31 2 *");
  await page.getByLabel("Time zone").fill("Asia/Tokyo");
  await press("Add schedule");
  await see("that day never comes");
  await auditEveryLook();
  await page.getByLabel("When, as").fill("0 3 1 7 *");
  await press("Add schedule");
  await see(/next Jul 1, \d+, 3:00/);

  await press("Run now");
  await page
    .getByRole("table")
    .getByText(/^failed/)
    .waitFor();
  expect((await world.raw(["cron", "history", 1])).out).toContain("ran: failed");

  // A masked password is never stored, and an edit that was abandoned is not saved with the next one.
  await press("Edit");
  await page.getByLabel("Work by command").pressSequentially("x");
  await press("Save");
  await see("only stands for a password");
  await press("Close");
  await press("Edit");
  await page.getByLabel("Done when").fill("");
  await page.getByLabel("Cost cap").fill("2");
  await page.getByLabel("If a run is missed").selectOption("skip");
  await press("Save");
  await eventually(() => api("schedules")).toMatchObject([
    {
      until: [],
      run: "touch other\nPGPASSWORD=[redacted] true",
      maxCostUsd: 2,
      missed: "skip",
      timezone: "Asia/Tokyo",
    },
  ]);
  await press("Edit");
  expect(await page.getByLabel("If a run is missed").inputValue()).toBe("skip");
  await page.getByLabel("Work by command").fill("");
  await page.getByLabel("Cost cap").fill("");
  await press("Save");
  await eventually(() => api("schedules")).toMatchObject([{ run: null, maxCostUsd: null, missed: "skip" }]);

  await world.goal("daemon", "stop");
  await see("not running");
  await auditEveryLook();
  await press("Remove");
  await press("Remove schedule");
  await see("No schedules");
});

test("an eval run shows its cases, its faults, what got worse, and a trial's transcript", async (context) => {
  let content = "right\n";
  const world = await createDaemonWorld({ worker: ({ turn }) => [write("answer", content)][turn] ?? say("Done.") });
  put(world.root, {
    "suite/one/case.yaml": "goal: write the answer\nverify: grep right answer\n",
    "suite/one/repo/README.md": "",
    "suite/broken/case.yaml": "goal: write the answer\nverify: test -f answer\nsetup: echo no compiler; false\n",
    "suite/broken/repo/README.md": "",
  });
  await world.raw(["eval", "run", join(world.root, "suite")]);
  content = "wrong\n";
  await world.raw(["eval", "run", join(world.root, "suite")]);
  const { page, see, auditEveryLook } = await openDashboard(context, world, "/evals");

  await page.locator("a.title").first().click();
  await page.getByRole("region", { name: "Cases" }).getByText('failed · false "done"').waitFor();
  await page.getByRole("region", { name: "Faults" }).getByText("no compiler").waitFor();
  await see("1 got worse here, and 0 got better");
  await auditEveryLook();

  await page.getByRole("region", { name: "Got worse" }).getByRole("link", { name: "one" }).press("Enter");
  await see("Calls write_file");
  await page.getByText("Its patch").click();
  await see("+wrong");
  await auditEveryLook();
});

test("a project that has moved keeps its own figures, and its diff", async (context) => {
  const world = await createDaemonWorld({
    settings: { models: { "openai-chat/scripted": { price: { input: 0.01, output: 0.01 } } } },
    worker: ({ turn }) => [write("a.txt", "a\n")][turn] ?? say("Done."),
  });
  await world.goal("write a");
  await world.project("other", {}).goal("fail at it", "--run", "false", "--attempts", 1);
  const { page, see, visit, auditEveryLook } = await openDashboard(context, world, "/trends");
  await page.getByRole("region", { name: "Figures by project" }).getByRole("link", { name: "other" }).waitFor();
  await auditEveryLook();

  renameSync(world.folder, `${world.folder}-moved`);
  await page.getByLabel("Project", { exact: true }).selectOption(world.folder);
  await page.getByLabel("Period").selectOption("month");
  await see(/^100% of 1 goal,/);
  await page.getByRole("main").locator("header", { hasText: "By month" }).first().waitFor();
  await see(/Total spending in this range: \$0\.0*[1-9]/);

  await visit("/goals/1/diff");
  await page.locator(".patch .added").waitFor();
});

test("a goal whose daemon was killed is shown as interrupted", async (context) => {
  const world = await createDaemonWorld({ worker: () => deferredReply().reply });
  await world.goal("-d", "write a note");
  const { see } = await openDashboard(context, world, "/goals/1");

  await see("Waiting for the worker");
  process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");
  await see("The process that ran this goal has stopped");
  expect((await world.raw(["show", 1])).out).toContain("Goal 1 interrupted");
});

test("a result shows its summary, is refreshed, and queues a suggestion, whose outage is no rate limit", async (context) => {
  const suggestion = call("suggest_goal", { text: "document the note" });
  const world = await createDaemonWorld({
    worker: [suggestion, write("note.txt", "hello\n"), say("Add a note\n\nIt was **missing**.")],
  });
  await world.goal("write a note");
  const { page, see, press, auditEveryLook } = await openDashboard(context, world, "/goals/1");
  await page.locator(".markdown b").getByText("missing").waitFor();
  await auditEveryLook();

  world.put({ "other.txt": "newer\n" });
  await press("Refresh");
  await press("Queue refresh");
  await see("Moved from goal 1 onto newer files");

  world.scripts.worker = () => httpError(500, "api_error", { "retry-after": "600" });
  await press("Queue");
  await page.getByRole("heading", { name: "document the note" }).waitFor();
  await see("queued · provider paused");
});
