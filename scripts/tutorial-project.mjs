// node scripts/tutorial-project.mjs <folder>
// Creates the practice project that docs/tutorial.md works on.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createDemoProject } from "./demo-project.mjs";

const [folder] = process.argv.slice(2);
if (!folder || existsSync(folder)) {
  console.error("error: Name a folder that does not exist yet, such as ~/invoices.");
  process.exit(2);
}

createDemoProject(resolve(folder));
console.log(`Created ${resolve(folder)}.`);
