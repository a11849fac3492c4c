// The folders of src/, top layer first. A folder imports from its own layer or below.
const layers = [
  ["cli", "web", "mcp"],
  ["daemon", "evals", "fleet", "operations"],
  ["coordinator"],
  ["teams", "executors", "validators"],
  ["agent", "tools", "policy"],
  ["queue", "schedules", "approvals", "budgets", "memory", "cache", "stats", "trace", "notices"],
  ["providers", "workspace", "sandbox", "checks", "store", "syntax", "extensions", "secrets", "config"],
];
const within = (folders) => `^src/(${folders.join("|")})/`;

module.exports = {
  forbidden: [
    ...layers.slice(1).map((layer, index) => ({
      name: `${layer[0]}-layer-imports-upward`,
      severity: "error",
      from: { path: within(layer) },
      to: { path: within(layers.slice(0, index + 1).flat()) },
    })),
    { name: "folder-has-no-layer", severity: "error", from: {}, to: { path: "^src/", pathNot: within(layers.flat()) } },
    { name: "library-imported", severity: "error", from: {}, to: { path: "^src/index\\.ts$" } },
    {
      name: "cycle-between-folders",
      severity: "error",
      scope: "folder",
      from: { path: "^src/[^/]+$" },
      to: { circular: true },
    },
    {
      name: "cycle-between-files",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { includeOnly: "^src/", exclude: "\\.test\\.ts$", tsPreCompilationDeps: true },
};
