import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "unit", include: ["src/**/*.test.ts"] } },
      { extends: true, test: { name: "end-to-end", include: ["test/**/*.test.ts"] } },
    ],
    // `npm test` leaves out the tests that have one of these tags. `npm run test:full` runs them too.
    tags: [
      { name: "tools", description: "Needs more than Node and git, such as bubblewrap, Python or a browser." },
      { name: "slow", description: "Takes more than a second or so, and a quicker test covers the same feature." },
    ],
    setupFiles: ["test/support/clean-environment.ts"],
    // Test files share their worker's process, so each module is loaded and compiled only once.
    isolate: false,
    unstubEnvs: true,
    // Node loads the built library itself, as it does for a user.
    server: { deps: { external: [/\/dist\/index\.mjs$/] } },
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
