import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.ts";
import { createHostView, findHiddenTarget } from "./host-view.ts";
import { listDrives } from "./windows-drives.ts";

test("drives are found at their usual places, and wherever WSL 1 or 2 mounted them", () => {
  const drives = listDrives(
    [
      "/dev/sdc / ext4 rw,relatime 0 0",
      "drivers /usr/lib/wsl/drivers 9p ro,aname=drivers;fmask=222 0 0",
      "C:\\134 /c 9p rw,noatime,aname=drvfs;path=C:\\;uid=1000 0 0",
      "D: /windows\\040data drvfs rw,noatime 0 0",
      "/dev/sdd /srv/drvfs ext4 rw 0 0",
    ].join("\n"),
  );
  expect(drives).toEqual(expect.arrayContaining(["/mnt/c", "/mnt/z"]));
  expect(drives.filter((path) => !path.startsWith("/mnt/"))).toEqual(["/c", "/windows data"]);
});

test("a Windows folder on PATH is hidden, also behind a link, unless `readable` names it", () => {
  const drive = scratch({ "Users/me/AppData/npm/token.txt": "private", "data/table.csv": "1" });
  const [home, project, linux] = [scratch(), scratch(), scratch({ "bin/tool": "" })];
  const windows = join(drive, "Users/me/AppData/npm");
  symlinkSync(windows, join(home, "tools"));
  const env = { HOME: home, PATH: `${linux}/bin:${windows}:${home}/tools`, NODE_PATH: windows };
  const options = { env, project, programs: [], venvs: [], readable: [join(drive, "data")], hidden: [] };

  const token = join(windows, "token.txt");
  expect(findHiddenTarget(createHostView(options, []), token)).toBeUndefined();

  const view = createHostView(options, [drive]);
  expect(findHiddenTarget(view, token)).toBe(token);
  expect(findHiddenTarget(view, join(drive, "data/table.csv"))).toBeUndefined();
  expect(findHiddenTarget(view, join(linux, "bin/tool"))).toBeUndefined();
});
