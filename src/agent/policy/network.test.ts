import { expect, test } from "vitest";
import { parseRule } from "../../base/config/permission-rule.ts";
import { listInstalledPackages } from "./install-commands.ts";
import { findCommandHosts } from "./network.ts";

test.each([
  ["npm install --save-dev left-pad@1 @scope/thing", ["left-pad", "@scope/thing"]],
  ["cd web && pnpm --filter app add zod | tail", ["zod"]],
  [".venv/bin/python -m pip install -q 'Foo_Bar[x]>=2' -r requirements.txt", ["foo-bar"]],
  ["uv pip install --index-url http://mirror.test/simple six", ["six"]],
  ["pip install ./wheels/two-1.0-py3-none-any.whl -e .", ["two"]],
  ["go get github.com/google/uuid@v1.6.0", ["github.com/google/uuid"]],
  ["npm install", []],
  ["curl https://example.com/install left-pad", []],
])("`%s` installs %j", (command, names) => {
  expect(listInstalledPackages(command)).toEqual(names);
});

test.each([
  ["an approval", [], ["example.com:443"]],
  ["a rule", ["network(curl *)"], []],
  ["a rule with a host", ["network(curl https://example.com/*)"], ["example.com:443"]],
  ["--network", ["network"], ["*"]],
])("the public hosts of a command that %s allows", (_, allow, hosts) => {
  const command = "curl https://example.com/a";
  const action = {
    tool: "run_command",
    risk: "external_communication",
    needsNetwork: true,
    targets: [{ text: command }],
  };
  const permissions = { mode: "default", allow: allow.map(parseRule), ask: [], deny: [], privateHosts: ["db:5432"] };
  expect(findCommandHosts(command, action, permissions)).toEqual({ named: ["db:5432"], public: hosts });
});
