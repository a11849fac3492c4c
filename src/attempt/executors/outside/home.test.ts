import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.ts";
import { copyAgentFiles } from "./home.ts";

const TOKEN = "once-0123456789abcdef";

async function copy(path: string, login: object) {
  const [home, copies] = [scratch({ [path]: JSON.stringify(login, null, 2) }), scratch()];
  const { logins } = await copyAgentFiles(copies, home, [path.split("/")[0]]);
  const read = (folder: string) => JSON.parse(readFileSync(join(folder, path), "utf8"));
  expect(read(home)).toEqual(login);
  return { logins, copied: read(copies) };
}

test.each([
  [".codex/auth.json", (token) => ({ tokens: { access_token: "a", refresh_token: token }, last_refresh: "today" })],
  [".claude/.credentials.json", (token) => ({ claudeAiOauth: { accessToken: "a", refreshToken: token } })],
  [".local/share/opencode/auth.json", (token) => ({ openai: { type: "oauth", access: "a", refresh: token } })],
])("the copy of %s can be used, and cannot be renewed", async (path, login) => {
  expect(await copy(path, login(TOKEN))).toEqual({ logins: [path], copied: login("") });
});

test.each([{ refresh_token: "1//google" }, { refresh: "gho_github" }, { refresh: "always" }, { key: TOKEN }])(
  "%j is copied as it is",
  async (login) => {
    expect(await copy(".agent/auth.json", login)).toEqual({ logins: [], copied: login });
  },
);
