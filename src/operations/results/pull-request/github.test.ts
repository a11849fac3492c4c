import { expect, test } from "vitest";
import { parseRepositoryName } from "./github.ts";

test.each([
  ["https://github.com/acme/site.js.git", "github.com/acme/site.js"],
  ["https://x-access-token:secret@github.com/acme/site/", "github.com/acme/site"],
  ["git@github.com:acme/site.git", "github.com/acme/site"],
  ["ssh://git@ssh.github.com:443/acme/site.git", "github.com/acme/site"],
  ["git@github.com-work:acme/site", "github.com/acme/site"],
  ["git@git.example.com:acme/site", "git.example.com/acme/site"],
  ["work:acme/site", "acme/site"],
  ["/srv/site.git", undefined],
  ["file:///srv/site.git", undefined],
])("the remote %s is the repository %s", (address, name) => {
  expect(parseRepositoryName(address)).toBe(name);
});
