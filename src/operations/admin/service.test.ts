import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { needs } from "../../../test/support/scratch.ts";
import { formatLaunchdAgent } from "./service.ts";

test("the launchd agent is a property list that holds odd paths as they are", { tags: "tools" }, (context) => {
  needs(context, "python3 -c 'import plistlib'");
  const command = ["/opt/R&D <new>/node", "daemon", "run"];
  const input = formatLaunchdAgent({ name: "goald", command, env: { PATH: '/a "b":/é' }, log: "/state/daemon.log" });

  const toJson = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))";

  expect(JSON.parse(execFileSync("python3", ["-c", toJson], { input, encoding: "utf8" }))).toMatchObject({
    Label: "goald",
    ProgramArguments: command,
    EnvironmentVariables: { PATH: '/a "b":/é' },
    RunAtLoad: true,
    ProcessType: "Interactive",
    KeepAlive: { SuccessfulExit: false },
  });
});
