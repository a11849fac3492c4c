import { expect, test } from "vitest";
import { parseRemoteAddress } from "./repository.ts";

test.each([
  ["https://github.com/acme/site.js.git", "github.com/acme/site.js"],
  ["https://x-access-token:secret@github.com/acme/site/", "github.com/acme/site"],
  ["git@github.com:acme/site.git", "github.com/acme/site"],
  ["ssh://git@ssh.github.com:443/acme/site.git", "github.com/acme/site"],
  ["git@github.com-work:acme/site", "github.com/acme/site"],
  ["git@git.example.com:acme/site", "git.example.com/acme/site"],
  ["work:acme/site", "work/acme/site"],
  ["https://git.example.com/group/team/site.git", "git.example.com/group/team/site"],
  ["/srv/site.git", undefined],
  ["file:///srv/site.git", undefined],
])("the remote %s is the repository %s", (address, name) => {
  const found = parseRemoteAddress(address);
  expect(found && `${found.host}/${found.name}`).toBe(name);
});
