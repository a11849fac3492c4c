import type { Formatter, ProjectFiles } from "../../ecosystem.ts";
import { readPackage } from "./packages.ts";

const PRETTIER_CONFIG = /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/;
const WEB_FILE = /\.([cm]?[jt]sx?|vue|svelte|astro|json[c5]?|s?css|less|html|mdx?|ya?ml|graphql)$/;

/** A known tool is preferred to the project's script, because it can be given just the changed files. */
export async function findNodeFormatter(project: ProjectFiles): Promise<Formatter | undefined> {
  const root = await readPackage(project, ".");
  if (!root) return undefined;
  const isInScripts = (pattern: RegExp) => [...root.scripts.values()].some((script) => pattern.test(script));
  const hasFile = (pattern: RegExp) => project.paths.some((path) => pattern.test(path));
  const isInstalled = (tool: string) => project.isInstalled(`node_modules/.bin/${tool}`);
  const [name, script = ""] = [...root.scripts].find(([each]) => /^(format|fmt)$/.test(each)) ?? [];

  const usesPrettier = hasFile(PRETTIER_CONFIG) || "prettier" in root.manifest || isInScripts(/\bprettier\b/);
  // Options on the script's command line change the layout.
  const hasOptions = /\bprettier\b[^&;|]* --(?!write|check|cache|log|list|ignore)/.test(script);
  if (usesPrettier && isInstalled("prettier") && !hasOptions)
    return { command: "prettier --write --ignore-unknown {files}", accepts: WEB_FILE };
  if (hasFile(/^biome\.jsonc?$/) && isInstalled("biome"))
    return { command: "biome format --write --no-errors-on-unmatched {files}", accepts: WEB_FILE };
  return name ? { command: `npm run ${name}`, accepts: /./ } : undefined;
}
