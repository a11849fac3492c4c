import { expect, test } from "vitest";
import { inEveryConversation, shell, TYPE_ERROR, typeScriptProject, write } from "../support/projects.ts";
import { call, calls, createWorld, expectDone, say } from "../support/world.ts";

const SLOW = { tags: "slow" };
const read = (path) => call("read_file", { path });
const likelyFiles = (world) =>
  /# Files that may be relevant\n((- .*\n?)+)/.exec(world.workerRequests().at(-1).text)?.[1];

test("the brief names likely files by their words and their history, but none that may not be read", async () => {
  const world = await createWorld({
    files: {
      "src/sums.js": `${"\n".repeat(250)}export const roundInvoiceTotal = Math.floor;\n`,
      "src/clock.js": "export const zone = 0;\n",
      "src/other.js": "export const other = 0;\n",
      "private/invoices.js": "export const invoiceTotals = [];\n",
    },
    settings: { permissions: { deny: ["read_file(private/*)"] } },
    worker: inEveryConversation(write("a.txt", "a\n")),
  });
  world.put({ "src/clock.js": "export const zone = 1;\n" });
  world.git("commit", "-am", "Handle daylight saving");

  await world.goal("invoice totals are rounded down");
  expect(likelyFiles(world).trim()).toBe("- src/sums.js (251 lines; see 251)");
  await world.goal("daylight saving is wrong again");
  expect(likelyFiles(world).trim()).toBe("- src/clock.js (1 line)");
});

test("a folder's instructions come once, when the agent first works there", SLOW, async () => {
  const world = await createWorld({
    files: {
      "api/AGENTS.md": "OSPREY\n",
      "api/v1/CLAUDE.md": "HERON\n",
      "api/v1/a.js": "1\n",
      "web/AGENTS.md": "SWIFT\n",
      "web/b.js": "2\n",
    },
    worker: [calls(read("api/v1/a.js"), write("api/v1/a.js", "3\n"), shell("cd web && wc -l b.js"))],
  });
  expectDone(await world.goal("change it"));
  const [first, last] = world.workerRequests();
  expect(first.text).not.toMatch(/OSPREY|SWIFT/);
  expect(last.results.slice(0, 3)).toEqual([
    expect.stringMatching(/for api\/\nOSPREY\n\n.*for api\/v1\/\nHERON$/),
    "Rewrote api/v1/a.js.",
    expect.stringMatching(/for web\/\nSWIFT$/),
  ]);
});

test("a folder's instructions stay unread if a rule denies them, or the workspace lacks the folder", SLOW, async () => {
  const world = await createWorld({
    files: { "private/AGENTS.md": "OSPREY\n", ".gitignore": "clients\n" },
    settings: { permissions: { deny: ["read_file(private/*)"] } },
    worker: [calls(read("private/AGENTS.md"), read("clients/a.txt"), write("a.txt", "a\n"))],
  });
  world.put({ "clients/AGENTS.md": "HERON\n" });
  expectDone(await world.goal("change it"));
  expect(world.workerRequests().at(-1).text).not.toMatch(/OSPREY|HERON/);
});

test("findings come with their source, and with their folder's instructions", SLOW, async () => {
  const source = `${"// Far.\n".repeat(70)}${"// Near.\n".repeat(5)}${TYPE_ERROR}`;
  const world = await createWorld({
    ...typeScriptProject({ "src/port.ts": source, "src/AGENTS.md": "OSPREY\n" }),
    worker: [],
  });
  await world.goal("fix type errors", "--attempts", 1);
  const { text } = world.workerRequests()[0];
  expect(text).toContain(`Lines 71 to 76 of 76:\n\`\`\`\n${"// Near.\n".repeat(5)}${TYPE_ERROR}\`\`\``);
  expect(text).toContain("OSPREY");

  world.configure({ hooks: { beforeTool: [{ match: "read_file", command: "exit 2" }] } });
  await world.goal("fix type errors", "--attempts", 1);
  expect(world.workerRequests().at(-1).text).not.toContain("// Near.");
});

test("a retry sees each earlier attempt's summary and the diff so far, and history only grows", SLOW, async () => {
  const world = await createWorld({
    files: { "a.txt": "old\n" },
    worker: [
      write("a.txt", "first\n"),
      say("Tried ONE."),
      write("b.txt", "b\n"),
      say("Tried TWO."),
      shell("seq 3000"),
      read("a.txt"),
      read("b.txt"),
      write("c.txt", "c\n"),
    ],
  });
  expectDone(await world.goal("make c", "--until", "test -f b.txt -a -f c.txt", "--check", "test -f b.txt"));

  const requests = world.workerRequests().slice(4);
  expect(requests[0].text).toMatch(
    /Attempt 1 was rejected, because .*Tried ONE.\n- Attempt 2 .*Tried TWO.*-old\n\+first\n.*\+b\n/s,
  );
  const histories = requests.map(({ body }) => body.messages);
  for (const [index, history] of histories.slice(1).entries())
    expect(history.slice(0, histories[index].length)).toEqual(histories[index]);
});
