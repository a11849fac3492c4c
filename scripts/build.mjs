import { rmSync } from "node:fs";
import { build } from "esbuild";

const shared = { bundle: true, platform: "node", target: "node20", packages: "external", logLevel: "warning" };

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  // Split, so that a command loads only what it uses.
  build({ ...shared, entryPoints: { goal: "src/cli/main.ts" }, outdir: "dist", format: "esm", splitting: true }),
  // One file, because it is lent to the sandbox on its own.
  build({ ...shared, entryPoints: ["src/executors/fixers/typescript/main.ts"], outfile: "dist/fix-types.cjs" }),
]);
