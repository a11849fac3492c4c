import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { writeFileAtomically } from "../../base/atomic-file.ts";
import { type Environment, pickVariables } from "../../base/config/environment.ts";
import { digest } from "../../base/digest.ts";
import { packageFile } from "../../base/package-files.ts";
import { logFile, type Paths } from "../../base/paths.ts";
import type { Caller } from "../caller.ts";

export interface ServiceDefinition {
  name: string;
  command: string[];
  env: Environment;
  log: string;
}

const isMac = process.platform === "darwin";

/** A state folder chosen with GOAL_HOME gets a service of its own. */
const serviceName = (paths: Paths, env: NodeJS.ProcessEnv) =>
  env.GOAL_HOME ? `goald-${digest(paths.state).slice(0, 8)}` : "goald";

export function serviceFile(paths: Paths, env: NodeJS.ProcessEnv): string {
  const home = env.HOME || homedir();
  if (isMac) return join(home, "Library/LaunchAgents", `${serviceName(paths, env)}.plist`);
  return join(env.XDG_CONFIG_HOME || join(home, ".config"), "systemd/user", `${serviceName(paths, env)}.service`);
}

/** The link that `systemctl enable` would make. */
const enablingLink = (file: string) => join(dirname(file), "default.target.wants", basename(file));

/** Writes a systemd unit or launchd agent that starts the daemon at login and after a crash. It contains no keys. */
export function installService(paths: Paths, { env }: Caller) {
  const file = serviceFile(paths, env);
  const service = {
    name: serviceName(paths, env),
    command: [process.execPath, packageFile("dist/goal.js"), "daemon", "run"],
    env: {
      ...pickVariables(env, (name) => /^(PATH|XDG_(STATE|CONFIG)_HOME|NODE_EXTRA_CA_CERTS)$/.test(name)),
      ...(env.GOAL_HOME && { GOAL_HOME: paths.state }),
    },
    log: logFile(paths),
  };

  mkdirSync(dirname(isMac ? file : enablingLink(file)), { recursive: true });
  writeFileAtomically(file, isMac ? formatLaunchdAgent(service) : formatSystemdUnit(service));
  if (isMac) return { file, start: `launchctl bootstrap gui/$(id -u) '${file}'` };

  // An existing link is kept, because on a full disk it could not be created again.
  if (!existsSync(enablingLink(file))) {
    rmSync(enablingLink(file), { force: true });
    symlinkSync(file, enablingLink(file));
  }
  return { file, start: `systemctl --user daemon-reload && systemctl --user start ${service.name}` };
}

export function uninstallService(paths: Paths, { env }: Caller) {
  const file = serviceFile(paths, env);
  for (const path of [enablingLink(file), file]) rmSync(path, { force: true });
  return { file };
}

function formatSystemdUnit({ command, env }: ServiceDefinition): string {
  const quoted = (text: string) => JSON.stringify(text).replaceAll("%", "%%");
  return `[Unit]
Description=goald, the daemon behind the goal command

[Service]
ExecStart=${command.map((part) => quoted(part).replaceAll("$", "$$$$")).join(" ")}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
Restart=on-failure
RestartSec=1
# Exit 2: another daemon is running, or the settings need mending.
RestartPreventExitStatus=2
# The daemon ends its own commands, and must not see them die first and take that for a result.
KillMode=mixed

[Install]
WantedBy=default.target
`;
}

export function formatLaunchdAgent({ name, command, env, log }: ServiceDefinition): string {
  const text = (value: string) =>
    `<string>${value.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${text(name)}
  <key>ProgramArguments</key><array>${command.map(text).join("")}</array>
  <key>EnvironmentVariables</key><dict>${Object.entries(env)
    .map(([key, value]) => `<key>${key}</key>${text(value)}`)
    .join("")}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <!-- Or launchd throttles the processor and disk of every check. -->
  <key>ProcessType</key><string>Interactive</string>
  <key>ThrottleInterval</key><integer>60</integer>
  <key>StandardErrorPath</key>${text(log)}
</dict>
</plist>
`;
}
