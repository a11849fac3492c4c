import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, existsSync, mkdirSync, readdirSync, rmSync, truncateSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { projectFolder } from "../../src/base/paths.ts";
import { createsFile, FAILING } from "../support/daemon.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { createDaemonWorld } from "../support/world.ts";

const idsOf = async (world) => (await world.goal("list")).map(({ id }) => id);

/** A backup with one result that is on no branch, so that only the backup has it. */
async function backedUp() {
  const world = await createDaemonWorld();
  const { branch } = await world.goal("make a file", ...createsFile("a"));
  const blob = world.git("rev-parse", `${branch}:a`).trim();
  world.git("branch", "-D", branch);
  world.git("prune");
  const { folder } = await world.goal("backup", join(world.root, "copy"));
  const objectIn = (state) =>
    join(projectFolder({ state }, world.folder), "git/objects", blob.slice(0, 2), blob.slice(2));
  return { world, folder, objectIn };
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
async function killAt(world, args, folder, name) {
  const child = world.start(args);
  const watcher = watch(folder, (_, made) => made === name && child.kill("SIGKILL"));
  await once(child, "close");
  watcher.close();
}

test.each(["with", "without"])(
  "an incomplete backup %s a manifest is refused before anything changes",
  { tags: "slow" },
  async (form) => {
    const { world, folder, objectIn } = await backedUp();
    // Version 0.1 wrote the same backup, without a manifest.
    if (form === "without") rmSync(join(folder, "manifest.json"));
    await world.goal("came later", ...createsFile("b"));
    const daemon = await world.goal("daemon", "status");

    const damaged = join(world.root, "damaged");
    const harms = [
      () => rmSync(join(damaged, "projects"), { recursive: true }),
      () => rmSync(objectIn(damaged)),
      () => truncateSync(objectIn(damaged), 5),
    ];
    for (const harm of harms) {
      cpSync(folder, damaged, { recursive: true });
      harm();
      expect(await world.raw(["restore", damaged])).toMatchObject({
        code: 2,
        err: expect.stringContaining("is incomplete"),
      });
    }
    expect([await idsOf(world), await world.goal("daemon", "status")]).toEqual([[2, 1], daemon]);

    // The damaged copy does not replace the sound one.
    expect((await world.raw(["restore", damaged, "--force"])).code).toBe(0);
    expect((await world.raw(["diff", 1])).out).toContain("+a");

    truncateSync(objectIn(world.state), 5);
    expect(await world.raw(["restore", folder])).toMatchObject({ code: 0, err: "" });
    expect((await world.raw(["diff", 1])).out).toContain("+a");
  },
);

test("ids go on after a restore, also when the database or the whole state folder was lost", {
  tags: "slow",
}, async () => {
  const { world, folder } = await backedUp();
  await world.goal("bound to fail", ...FAILING);
  await world.goal("cron", "add", "@yearly", "tidy up");
  await world.goal("restore", folder);
  expect(await world.goal("bound to fail", ...FAILING)).toMatchObject({ id: 3 });
  expect(await world.goal("cron", "add", "@yearly", "tidy up")).toMatchObject({ id: 2 });

  await world.goal("daemon", "stop");
  writeFileSync(join(world.state, "goal.db"), "not a database");
  await world.goal("restore", folder);
  expect(await world.goal("make a file", ...createsFile("b"))).toMatchObject({ id: 4 });

  await world.goal("daemon", "stop");
  rmSync(world.state, { recursive: true });
  await world.goal("restore", folder);
  expect(await world.goal("make a file", ...createsFile("c"))).toMatchObject({ id: 5 });
});

test("a killed backup or restore loses nothing, and the next one works", async () => {
  const { world, folder } = await backedUp();
  await world.goal("came later", ...createsFile("b"));

  const given = join(world.root, "given");
  mkdirSync(given);
  await killAt(world, ["backup", given], given, "projects");
  const second = join(world.root, "second");
  await killAt(world, ["backup", second], world.root, "second.unfinished");
  // The kill may come too late, and then the backup is whole.
  for (const target of [given, second].filter((each) => !existsSync(join(each, "goal.db"))))
    expect(await world.goal("backup", target)).toEqual({ folder: target });
  expect(existsSync(`${second}.unfinished`)).toBe(false);

  for (const step of ["restoring", "swept", "backups"]) {
    await killAt(world, ["restore", folder], world.state, step);
    expect([[2, 1], [1]]).toContainEqual(await idsOf(world));
  }
  await world.goal("restore", second);
  expect(await idsOf(world)).toEqual([2, 1]);
});

test("on a full disk, backup and init leave nothing in the way of the next try", { tags: "tools" }, async (context) => {
  const world = await createDaemonWorld();
  await world.goal("make a file", ...createsFile("a"));
  const [target, settings] = [join(world.root, "disk"), join(world.folder, ".goal")];
  const disks = [target, settings].map((folder) => mountSmallDisk(context, folder, "2m"));
  const commands = [["backup", join(target, "copy")], ["init"]];

  for (const disk of disks) disk.fill();
  for (const args of commands)
    expect(await world.raw(args)).toMatchObject({ code: 1, err: expect.stringContaining("The disk is full") });
  expect([readdirSync(target), readdirSync(settings)]).toEqual([["ballast"], ["ballast"]]);

  for (const disk of disks) disk.free();
  expect(await world.goal(...commands[0])).toEqual({ folder: join(target, "copy") });
  expect(await world.goal("init")).toMatchObject({ created: true });
  // Version 0.1 left this behind after a failure.
  put(settings, { "config.yaml": "" });
  expect(await world.goal("init")).toMatchObject({ created: true });
});

test("a restore that runs out of room leaves the goals as they were", { tags: "tools" }, async (context) => {
  const world = await createDaemonWorld();
  const disk = mountSmallDisk(context, world.state, "16m");
  onTestFinished(() => world.raw(["daemon", "stop"]).then(() => {}));
  world.configure();
  writeFileSync(join(world.folder, "large"), randomBytes(2 ** 20));
  await world.goal("make a file", ...createsFile("a"));
  const { folder } = await world.goal("backup", join(world.root, "copy"));
  await world.goal("came later", ...createsFile("b"));
  await world.goal("daemon", "stop");

  // Room for the database, but not for the objects.
  writeFileSync(join(world.state, "room"), Buffer.alloc(900_000));
  disk.fill();
  rmSync(join(world.state, "room"));
  expect(await world.raw(["restore", folder])).toMatchObject({ code: 1, err: expect.stringContaining("disk is full") });
  expect(await idsOf(world)).toEqual([2, 1]);

  disk.free();
  await world.goal("restore", folder);
  expect(await idsOf(world)).toEqual([1]);
});
