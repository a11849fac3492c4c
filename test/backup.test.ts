import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, truncateSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { projectFolder } from "../src/config/paths.ts";
import { FAILING, making } from "./support/daemon.ts";
import { needs, put, scratch } from "./support/scratch.ts";
import { world } from "./support/world.ts";

const idsOf = async (w) => (await w.goal("list")).map(({ id }) => id);

/** A backup with one result that is on no branch, so that only the backup has it. */
async function backedUp() {
  const w = await world();
  const { branch } = await w.goal("make a file", ...making("a"));
  const blob = w.git("rev-parse", `${branch}:a`).trim();
  w.git("branch", "-D", branch);
  w.git("prune");
  const { folder } = await w.goal("backup", join(w.root, "copy"));
  const objectIn = (state) => join(projectFolder({ state }, w.folder), "git/objects", blob.slice(0, 2), blob.slice(2));
  return { w, folder, objectIn };
}

function mountSmallDisk(context, folder, size) {
  const probe = scratch();
  needs(context, `mount -t tmpfs tmpfs ${probe} && umount ${probe}`);
  mkdirSync(folder, { recursive: true });
  execFileSync("mount", ["-t", "tmpfs", "-o", `size=${size}`, "tmpfs", folder]);
  onTestFinished(() => void execFileSync("umount", ["--lazy", folder]));

  const ballast = join(folder, "ballast");
  return {
    fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(2 ** 25))).toThrow("ENOSPC"),
    free: () => rmSync(ballast),
  };
}

/** Kills the command as soon as it has made something of this name in the folder. */
async function killAt(w, args, folder, name) {
  const child = w.start(args);
  const watcher = watch(folder, (_, made) => made === name && child.kill("SIGKILL"));
  await once(child, "close");
  watcher.close();
}

test.each(["with", "without"])(
  "an incomplete backup %s a manifest is refused before anything changes",
  async (form) => {
    const { w, folder, objectIn } = await backedUp();
    // A backup of 0.1 is the same, but for its manifest.
    if (form === "without") rmSync(join(folder, "manifest.json"));
    await w.goal("came later", ...making("b"));
    const daemon = await w.goal("daemon", "status");

    const damaged = join(w.root, "damaged");
    const harms = [
      () => rmSync(join(damaged, "projects"), { recursive: true }),
      () => rmSync(objectIn(damaged)),
      () => truncateSync(objectIn(damaged), 5),
    ];
    for (const harm of harms) {
      cpSync(folder, damaged, { recursive: true });
      harm();
      expect(await w.raw(["restore", damaged])).toMatchObject({
        code: 2,
        err: expect.stringContaining("is incomplete"),
      });
    }
    expect([await idsOf(w), await w.goal("daemon", "status")]).toEqual([[2, 1], daemon]);

    // The damaged copy does not replace the sound one.
    expect((await w.raw(["restore", damaged, "--force"])).code).toBe(0);
    expect((await w.raw(["diff", 1])).out).toContain("+a");

    truncateSync(objectIn(w.state), 5);
    expect(await w.raw(["restore", folder])).toMatchObject({ code: 0, err: "" });
    expect((await w.raw(["diff", 1])).out).toContain("+a");
  },
);

test("ids go on after a restore, also when the database or the whole state folder was lost", async () => {
  const { w, folder } = await backedUp();
  await w.goal("bound to fail", ...FAILING);
  await w.goal("cron", "add", "@yearly", "fix lint");
  await w.goal("restore", folder);
  expect(await w.goal("bound to fail", ...FAILING)).toMatchObject({ id: 3 });
  expect(await w.goal("cron", "add", "@yearly", "fix lint")).toMatchObject({ id: 2 });

  await w.goal("daemon", "stop");
  writeFileSync(join(w.state, "goal.db"), "not a database");
  await w.goal("restore", folder);
  expect(await w.goal("make a file", ...making("b"))).toMatchObject({ id: 4 });

  await w.goal("daemon", "stop");
  rmSync(w.state, { recursive: true });
  await w.goal("restore", folder);
  expect(await w.goal("make a file", ...making("c"))).toMatchObject({ id: 5 });
});

test("a killed backup or restore loses nothing, and the next one works", async () => {
  const { w, folder } = await backedUp();
  await w.goal("came later", ...making("b"));

  const given = join(w.root, "given");
  mkdirSync(given);
  await killAt(w, ["backup", given], given, "projects");
  const second = join(w.root, "second");
  await killAt(w, ["backup", second], w.root, "second.unfinished");
  // The kill may come too late, and then the backup is whole.
  for (const target of [given, second].filter((each) => !existsSync(join(each, "goal.db"))))
    expect(await w.goal("backup", target)).toEqual({ folder: target });
  expect(existsSync(`${second}.unfinished`)).toBe(false);

  for (const step of ["restoring", "swept", "backups"]) {
    await killAt(w, ["restore", folder], w.state, step);
    expect([[2, 1], [1]]).toContainEqual(await idsOf(w));
  }
  await w.goal("restore", second);
  expect(await idsOf(w)).toEqual([2, 1]);
});

test("on a full disk, backup and init leave nothing in the way of the next try", async (context) => {
  const w = await world();
  await w.goal("make a file", ...making("a"));
  const [target, settings] = [join(w.root, "disk"), join(w.folder, ".goal")];
  const disks = [target, settings].map((folder) => mountSmallDisk(context, folder, "2m"));
  const commands = [["backup", join(target, "copy")], ["init"]];

  for (const disk of disks) disk.fill();
  for (const args of commands)
    expect(await w.raw(args)).toMatchObject({ code: 1, err: expect.stringContaining("The disk is full") });
  expect([readdirSync(target), readdirSync(settings)]).toEqual([["ballast"], ["ballast"]]);

  for (const disk of disks) disk.free();
  expect(await w.goal(...commands[0])).toEqual({ folder: join(target, "copy") });
  expect(await w.goal("init")).toMatchObject({ created: true });
  // As 0.1 left it.
  put(settings, { "config.yaml": "" });
  expect(await w.goal("init")).toMatchObject({ created: true });
});

test("a restore that runs out of room leaves the goals as they were", async (context) => {
  const w = await world();
  const disk = mountSmallDisk(context, w.state, "16m");
  onTestFinished(() => w.raw(["daemon", "stop"]).then(() => {}));
  w.configure();
  writeFileSync(join(w.folder, "large"), randomBytes(2 ** 20));
  await w.goal("make a file", ...making("a"));
  const { folder } = await w.goal("backup", join(w.root, "copy"));
  await w.goal("came later", ...making("b"));
  await w.goal("daemon", "stop");

  // Room for the database, but not for the objects.
  writeFileSync(join(w.state, "room"), Buffer.alloc(900_000));
  disk.fill();
  rmSync(join(w.state, "room"));
  expect(await w.raw(["restore", folder])).toMatchObject({ code: 1, err: expect.stringContaining("disk is full") });
  expect(await idsOf(w)).toEqual([2, 1]);

  disk.free();
  await w.goal("restore", folder);
  expect(await idsOf(w)).toEqual([1]);
});
