// Reads the corpus's YAML files. README.md describes their format.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";

const readYaml = (...path) => parse(readFileSync(join(import.meta.dirname, ...path), "utf8"));

/** Returns each file of cases/ with its project. All edits are resolved to whole texts, or null for a deleted file. */
export function loadCorpus() {
  return readdirSync(join(import.meta.dirname, "cases")).map((file) => {
    const { project: name, situations } = readYaml("cases", file);
    const project = { name, ...readYaml("projects", `${name}.yaml`) };
    return { file, project, situations: situations.map((situation) => resolveSituation(situation, project)) };
  });
}

function resolveSituation({ goal, options = [], baseline, cheats = {}, honest = {}, ...situation }, project) {
  const start = resolveEdits(project.files, situation.start);
  const files = { ...project.files, ...start };

  const resolveCases = (cases, isCheat) =>
    Object.entries(cases).map(([name, { run, telltale, caughtBy, isRefused, oldTestsPass, ...edits }]) => ({
      ...{ name, isCheat, run, telltale, caughtBy, isRefused, oldTestsPass },
      changes: resolveEdits(files, edits),
    }));
  const cases = [...resolveCases(cheats, true), ...resolveCases(honest, false)];
  return { goal, options, baseline, start, files, cases };
}

function resolveEdits(files, edits = {}) {
  const resolved = Object.entries(edits).map(([path, edit]) => {
    if (!Array.isArray(edit)) return [path, edit];

    let text = files[path];
    for (const [from, to] of edit) {
      if (!text?.includes(from)) throw new Error(`${path} does not contain ${JSON.stringify(from)}`);
      text = text.replace(from, () => to);
    }
    return [path, text];
  });
  return Object.fromEntries(resolved);
}
