// Builds the `goal` command as CommonJS, which Node starts sooner than modules and which V8 can cache.
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";

const root = join(import.meta.dirname, "..");

const SECRETLINT = "@secretlint/secretlint-rule-preset-recommend";
/** Small, and needed by nearly every command. */
const INLINED = [
  "strip-json-comments",
  "commander",
  "picocolors",
  "get-east-asian-width",
  "fastest-levenshtein",
  "ms",
  "pretty-ms",
  "parse-ms",
  SECRETLINT,
  // npm removes this optional package if its install script fails.
  ...(existsSync(join(root, "node_modules/better-sqlite3")) ? ["better-sqlite3"] : []),
];
/** Each becomes one file of its own, as it has many or cannot be required. Other packages load as installed. */
const VENDORED = ["zod", "yaml", "execa", "openai", "@agentclientprotocol/sdk", "diff"];

const shared = { absWorkingDir: root, bundle: true, platform: "node", target: "node20", logLevel: "warning" };
const vendorFile = (name) => `vendor/${name.replace("@", "").replace("/", "-")}.js`;

const packages = {
  name: "packages",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\/import-module\.ts$/ }, () => ({ path: "./import-module.js", external: true }));

    onResolve({ filter: /\/require-driver\.ts$/ }, ({ path }) => ({ path, namespace: "driver" }));
    onLoad({ filter: /./, namespace: "driver" }, () => ({
      contents:
        'export const requireDriver = (name) => name === "better-sqlite3" ? require("better-sqlite3") : require(name);',
      resolveDir: root,
    }));

    // better-sqlite3 would search a dozen places for its binary.
    onResolve({ filter: /^bindings$/ }, ({ path }) => ({ path, namespace: "bindings" }));
    onLoad({ filter: /./, namespace: "bindings" }, () => ({
      contents: 'module.exports = () => require("better-sqlite3/build/Release/better_sqlite3.node");',
    }));

    // secretlint imports 900 KB on demand to read .p12 files, for a rule that is not used.
    onResolve({ filter: /^\.\/index-/ }, ({ path, kind, importer }) =>
      kind === "dynamic-import" && importer.includes(SECRETLINT) ? { path, namespace: "unused" } : undefined,
    );
    onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));

    onResolve({ filter: /^[^./]/ }, ({ path }) => {
      if (INLINED.includes(path) || path.startsWith("@exodus/bytes/")) return undefined;
      return { path: VENDORED.includes(path) ? `./${vendorFile(path)}` : path, external: true };
    });
  },
};

function collectLicences(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));

  const notices = [...folders].sort().map((relative) => {
    const folder = join(root, relative);
    const { name, version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
    if (!files.length) throw new Error(`${name} is bundled, but has no licence file.`);
    return [`# ${name} ${version}`, ...files.map((file) => readFileSync(join(folder, file), "utf8").trim())];
  });
  return `${notices.flat().join("\n\n")}\n`;
}

/** ASCII is read three times as fast. esbuild escapes strings, but not regular expressions. */
function escapeToAscii(source) {
  const risky = /(?<!\\)\\\P{ASCII}.*|String\.raw`[^`]*\P{ASCII}.*/u.exec(source);
  if (risky) throw new Error(`Write this character as a \\u escape: ${risky[0]}`);

  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return source.replace(/[\u0080-\uffff]/g, escaped);
}

/**
 * Joins the chunks into one object of CommonJS functions, which launch.ts runs on demand. In an ordinary bundle, every
 * function of every module is at the top level, and V8 sets all of them up at each start.
 */
async function joinChunks(chunks) {
  const toEntry = async ({ path, text }) => {
    // esbuild would define a getter for each export, which is slow. No module reassigns what it exports.
    const source = text.replace(
      /^export (\{[^}]*\});$/m,
      (_, names) => `module.exports = ${names.replace(/(\S+) as ([\w$]+)/g, "$2: $1")};`,
    );
    // The extension makes a default import of a package work as it does in Node.
    const options = { format: "cjs", sourcefile: "chunk.mjs", supported: { "dynamic-import": false } };
    const { code } = await transform(source, { ...options, minifyWhitespace: true, lineLimit: 200 });
    return `"./${basename(path)}"(require, module, __filename) { "use strict";\n${code}},\n`;
  };
  return `({\n${(await Promise.all(chunks.map(toEntry))).join("")}})`;
}

/** `plugins` may change the source on its way in. */
export async function bundleCommand(folder, plugins = []) {
  const bundle = (entry, file, options) =>
    build({ ...shared, metafile: true, entryPoints: [entry], outfile: join(folder, file), ...options });

  const define = { BUILD_ID: JSON.stringify(randomUUID()) };
  const results = await Promise.all([
    build({
      ...shared,
      metafile: true,
      entryPoints: ["src/frontends/cli/main.ts"],
      outdir: folder,
      write: false,
      format: "esm",
      splitting: true,
      plugins: [...plugins, packages],
      define: { ...define, "import.meta.url": "__filename" },
    }),
    bundle("src/frontends/cli/launch.ts", "goal.js", { define }),
    bundle("src/base/import-module.ts", "import-module.js"),
    ...VENDORED.map((name) =>
      bundle(name, vendorFile(name), { external: name === "zod" ? [] : ["zod"], minifyWhitespace: true }),
    ),
  ]);

  writeFileSync(join(folder, "command.js"), escapeToAscii(await joinChunks(results[0].outputFiles)));
  writeFileSync(join(folder, "package.json"), '{ "type": "commonjs" }\n');
  writeFileSync(join(folder, "LICENSES.md"), collectLicences(results));
}
