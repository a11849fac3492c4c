import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import ts from "typescript";

const shared = { bundle: true, platform: "node", target: "node20", packages: "external", logLevel: "warning" };

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  // Split, so that a command loads only what it uses.
  build({
    ...shared,
    entryPoints: { goal: "src/cli/main.ts", index: "src/index.ts" },
    outdir: "dist",
    format: "esm",
    splitting: true,
  }),
  // One file, because it is lent to the sandbox on its own.
  build({ ...shared, entryPoints: ["src/executors/fixers/typescript/main.ts"], outfile: "dist/fix-types.cjs" }),
]);

// The library's types are all in these two files, so nothing internal is declared.
mkdirSync("dist/extensions");
for (const name of ["index", "extensions/public"]) {
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(`src/${name}.ts`, "utf8"), {});
  if (diagnostics.length) throw new Error(`src/${name}.ts: ${diagnostics[0].messageText}`);
  writeFileSync(`dist/${name}.d.ts`, outputText.replaceAll('.ts"', '.js"'));
}
