// The folders of src/, from the top down. A folder may import only from the folders after it.
const layers = [
  "frontends",
  "evals",
  "daemon",
  "operations",
  "coordinator",
  "attempt",
  "agent",
  "state",
  "checks",
  "workspace",
  "models",
  "base",
];
const within = (folders) => `^src/(${folders.join("|")})/`;

module.exports = {
  forbidden: [
    ...layers.slice(1).map((layer, index) => ({
      name: `${layer}-imports-upward`,
      severity: "error",
      from: { path: within([layer]) },
      to: { path: within(layers.slice(0, index + 1)) },
    })),
    { name: "folder-has-no-layer", severity: "error", from: {}, to: { path: "^src/", pathNot: within(layers) } },
    {
      name: "cycle-between-files",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: { includeOnly: "^src/", exclude: "\\.test\\.ts$", tsPreCompilationDeps: true },
};
