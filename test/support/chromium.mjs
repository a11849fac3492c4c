import { execSync } from "node:child_process";
import { chromium } from "playwright-core";

/** A command that prints Chromium's path, and fails where it is not installed. Pass it to `needs`. */
export const CHROMIUM = "command -v chromium || command -v chromium-browser";

export function launchChromium(env) {
  const executablePath = execSync(CHROMIUM, { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, env, args: ["--disable-gpu", "--disable-quic"] });
}
