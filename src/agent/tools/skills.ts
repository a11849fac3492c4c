import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { UserError } from "../../base/errors.ts";
import { keepOnlyKeys, quoteDescription, splitFrontMatter } from "../../base/front-matter.ts";
import { parseBoolean } from "../../base/parse-units.ts";
import { isWithin } from "../../base/paths.ts";
import { didYouMean, normalizeName } from "../../base/suggest.ts";
import { parseYaml } from "../../base/yaml.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { outlinePaths } from "./list-files.ts";
import { locateForReading, readProjectFile } from "./project-file.ts";
import { defineTool, ToolError } from "./tool.ts";

interface Skill {
  name: string;
  description: string;
  folder: string;
  /** The path of its SKILL.md. */
  path: string;
  body: string;
}

const FOLDERS = [".agents/skills", ".claude/skills"];
const MAX_SKILLS = 100;
const MAX_DESCRIPTION_LENGTH = 1024;

/** The front matter keys that goald reads. Others are meant for other agents, and are ignored. */
const KEYS = ["name", "description", "disable-model-invocation"];

const frontMatterSchema = z.object({
  name: z.union([z.string(), z.number().transform(String)]).nullish(),
  description: z.string(),
  disablemodelinvocation: z.unknown().optional(),
});

/** Reads the project's skills, in the open SKILL.md format. A skill that cannot be read is skipped with a warning. */
export async function findSkills(workspace: Workspace, warn: (text: string) => void = () => {}): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  const folders = listSkillFolders((path) => workspace.locate(path)?.file);
  if (folders.length > MAX_SKILLS) warn(`Only the first ${MAX_SKILLS} skills are read, of ${folders.length}.`);

  for (const path of listMissingSkills(workspace))
    warn(
      `The agent does not get ${path}, since git ignores it or it is not committed. Commit it, or name its folder in \`copyFiles\`.`,
    );

  for (const folder of folders.slice(0, MAX_SKILLS)) {
    try {
      const skill = await readSkill(workspace, folder);
      if (!skill) continue;

      // Projects often keep one skill in both places, as a link or a copy.
      const first = skills.get(skill.name) ?? skill;
      if (first.body !== skill.body) throw new UserError(`${folder} has the same name as ${first.folder}.`);
      skills.set(skill.name, first);
    } catch (error) {
      if (!(error instanceof UserError || error instanceof ToolError)) throw error;
      warn(`A skill was skipped: ${error.message}`);
    }
  }
  return [...skills.values()];
}

/** Lists the folders that may hold a skill. `locate` turns a path in the project into an absolute path. */
export function listSkillFolders(locate: (path: string) => string | undefined): string[] {
  return FOLDERS.flatMap((parent) => listFolder(locate(parent)).map((name) => `${parent}/${name}`));
}

const listFolder = (path: string | undefined) =>
  path && existsSync(path) && statSync(path).isDirectory() ? readdirSync(path).sort() : [];

/** The path of a folder's SKILL.md, in whichever letter case it has. */
export function findSkillFile(folder: string, locate: (path: string) => string | undefined): string | undefined {
  const name = listFolder(locate(folder)).find((each) => each.toLowerCase() === "skill.md");
  return name && `${folder}/${name}`;
}

/** The skills of the user's checkout that the workspace lacks. */
function listMissingSkills(workspace: Workspace): string[] {
  const inCheckout = (path: string) => join(workspace.config.repository.project.root, path);
  return listSkillFolders(inCheckout)
    .flatMap((folder) => findSkillFile(folder, inCheckout) ?? [])
    .filter((path) => {
      const location = workspace.locate(path);
      return location && !existsSync(location.file);
    });
}

async function readSkill(workspace: Workspace, folder: string): Promise<Skill | undefined> {
  const file = findSkillFile(folder, (path) => workspace.locate(path)?.file) ?? `${folder}/SKILL.md`;
  const location = locateForReading(workspace, file);
  if (!existsSync(location.file)) return undefined;

  const text = (await readProjectFile(workspace, location)).text.replace(/\r\n?/g, "\n");
  const { matter, body } = splitFrontMatter(text, location.path);
  const { value } = parseYaml(quoteDescription(keepOnlyKeys(matter, KEYS)), location.path);
  const entries = Object.entries(value ?? {}).map(([key, inner]) => [normalizeName(key), inner]);
  const { data } = frontMatterSchema.safeParse(Object.fromEntries(entries));
  if (!data) throw new UserError(`${location.path} needs front matter with a \`description\`, at the top of the file.`);
  if (parseBoolean(data.disablemodelinvocation ?? false)) return undefined;

  const description = data.description.trim().replace(/\s+/g, " ").slice(0, MAX_DESCRIPTION_LENGTH);
  return {
    name: data.name ?? basename(folder),
    description,
    folder: dirname(location.path),
    path: location.path,
    body,
  };
}

export const loadSkillTool = defineTool({
  name: "load_skill",
  description: "Read one of the listed skills.",
  schema: z.object({ name: z.string() }),
  risk: "read_only",
  examine: async ({ name }) => ({ targets: [{ text: name }] }),

  async run({ name }, { workspace }) {
    const skills = await findSkills(workspace);
    const skill = skills.find((each) => each.name === name);
    const names = skills.map((each) => each.name);
    if (!skill)
      throw new ToolError(
        `There is no skill "${name}". ${names.length ? didYouMean(name, names) : "This project has none."}`,
      );

    const bundled = (await workspace.files()).filter((path) => isWithin(path, skill.folder) && path !== skill.path);
    return bundled.length ? `${skill.body}\n\nIts files:\n${outlinePaths(bundled, 40).join("\n")}` : skill.body;
  },
});
