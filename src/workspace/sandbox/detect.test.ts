import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BROKEN_BUBBLEWRAP, pathWithBubblewrap } from "../../../test/support/processes.ts";
import { needs, scratch } from "../../../test/support/scratch.ts";
import { detectSandbox, explainSandboxRefusal } from "./detect.ts";
import { tryRead } from "./host-files.ts";

const failingWith = (message: string) => pathWithBubblewrap(`echo 'bwrap: ${message}' >&2; exit 1`);
const refusalOn = (path: string) => explainSandboxRefusal(detectSandbox("auto", path), "auto", false)?.message;
const isAppArmorOff =
  tryRead(() => readFileSync("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "utf8")) === "0\n";

describe.runIf(process.platform === "linux")("on Linux", () => {
  test
    .skipIf(isAppArmorOff)
    .each(["setting up uid map: Permission denied", "loopback: Failed RTM_NEWADDR: Operation not permitted"])(
    "AppArmor is recognised by %s, and the advice is a profile for that bwrap",
    (message) => {
      const path = failingWith(message);
      const profile = `profile goald-bwrap ${path.split(":")[0]}/bwrap flags=(unconfined) { userns, }`;
      expect(refusalOn(path)).toContain("AppArmor stops bubblewrap");
      expect(refusalOn(path)).toContain(profile);
      expect(detectSandbox("auto", path).health.text).toContain(profile);
    },
  );

  test("only a missing bubblewrap gets the advice to install it", () => {
    expect(refusalOn(scratch())).toContain("Install bubblewrap");
    expect(refusalOn(pathWithBubblewrap(BROKEN_BUBBLEWRAP))).toMatch(/No permissions.*user namespaces/);
    expect(refusalOn(pathWithBubblewrap(BROKEN_BUBBLEWRAP))).not.toMatch(/Install|AppArmor/);
  });

  test("overlays are not used if the state folder or the project refuses them", () => {
    const folders = { state: scratch(), project: scratch() };
    for (const folder of Object.values(folders)) {
      const path = pathWithBubblewrap(`case "$*" in *${folder}*) echo 'Invalid argument' >&2; exit 1;; esac`);
      expect(detectSandbox("auto", path, folders)).toMatchObject({
        kind: "bubblewrap",
        guarantees: { hasOverlays: false },
        health: { status: "warn", text: expect.stringMatching(/file system.*Invalid argument/) },
      });
    }
    expect(readdirSync(folders.state)).toEqual([]);
  });

  test("a real overlay is found, and its probe leaves nothing behind", { tags: ["tools"] }, (context) => {
    needs(context, "bwrap --ro-bind / / --unshare-all --proc /proc --overlay-src /etc --tmp-overlay /tmp true");
    const folders = { state: scratch(), project: scratch() };
    expect(detectSandbox("auto", process.env.PATH, folders).guarantees.hasOverlays).toBe(true);
    expect(Object.values(folders).flatMap((folder) => readdirSync(folder))).toEqual([]);
  });
});
