import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { splitFrontMatter, withOnlyKeys, withQuotedDescription } from "../config/front-matter.ts";
import { isWithin } from "../config/paths.ts";
import { foldName, suggest } from "../config/suggest.ts";
import { parseSwitch } from "../config/units.ts";
import { UserError } from "../config/user-error.ts";
import { parseYaml } from "../config/yaml.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { outline } from "./list-files.ts";
import { placeToRead, readProjectFile } from "./project-file.ts";
import { defineTool, ToolError } from "./tool.ts";

export interface Skill {
  name: string;
  description: string;
  folder: string;
  /** Its SKILL.md. */
  path: string;
  body: string;
}

const FOLDERS = [".agents/skills", ".claude/skills"];
const MOST_SKILLS = 100;
const LONGEST_DESCRIPTION = 1024;

/** Any other key is meant for another agent. */
const KEYS = ["name", "description", "disable-model-invocation"];

const header = z.object({
  name: z.union([z.string(), z.number().transform(String)]).nullish(),
  description: z.string(),
  disablemodelinvocation: z.unknown().optional(),
});

/** The project's skills, in the open SKILL.md format. One that cannot be read is reported and passed over. */
export async function findSkills(workspace: Workspace, warn: (text: string) => void = () => {}): Promise<Skill[]> {
  const skills = new Map<string, Skill>();
  const folders = skillFoldersOf((path) => workspace.locate(path)?.file);
  if (folders.length > MOST_SKILLS) warn(`Only the first ${MOST_SKILLS} skills are read, of ${folders.length}.`);

  for (const path of skillsLeftOut(workspace))
    warn(
      `Workers do not get ${path}, since git ignores it or it is not committed. Commit it, or name its folder in \`copyFiles\`.`,
    );

  for (const folder of folders.slice(0, MOST_SKILLS)) {
    try {
      const skill = await readSkill(workspace, folder);
      if (!skill) continue;

      // Projects often keep one skill in both places, as a link or a copy.
      const first = skills.get(skill.name) ?? skill;
      if (first.body !== skill.body) throw new UserError(`${folder} has the same name as ${first.folder}.`);
      skills.set(skill.name, first);
    } catch (error) {
      if (!(error instanceof UserError || error instanceof ToolError)) throw error;
      warn(`A skill was passed over: ${error.message}`);
    }
  }
  return [...skills.values()];
}

/** Where skills may be, given where a path of the project lies on this machine. */
export function skillFoldersOf(locate: (path: string) => string | undefined): string[] {
  return FOLDERS.flatMap((parent) => {
    const folder = locate(parent);
    const names = folder && existsSync(folder) && statSync(folder).isDirectory() ? readdirSync(folder) : [];
    return names.sort().map((name) => `${parent}/${name}`);
  });
}

/** The path of a folder's SKILL.md, in whichever letter case it has. */
export function skillFileIn(folder: string, locate: (path: string) => string | undefined): string | undefined {
  const found = locate(folder);
  const names = found && existsSync(found) && statSync(found).isDirectory() ? readdirSync(found).sort() : [];
  const name = names.find((each) => each.toLowerCase() === "skill.md");
  return name && `${folder}/${name}`;
}

/** The skills of the user's checkout that the workspace lacks. */
function skillsLeftOut(workspace: Workspace): string[] {
  const inCheckout = (path: string) => join(workspace.site.repository.project.root, path);
  return skillFoldersOf(inCheckout)
    .flatMap((folder) => skillFileIn(folder, inCheckout) ?? [])
    .filter((path) => {
      const place = workspace.locate(path);
      return place && !existsSync(place.file);
    });
}

async function readSkill(workspace: Workspace, folder: string): Promise<Skill | undefined> {
  const place = placeToRead(
    workspace,
    skillFileIn(folder, (path) => workspace.locate(path)?.file) ?? `${folder}/SKILL.md`,
  );
  if (!existsSync(place.file)) return undefined;

  const text = (await readProjectFile(workspace, place)).text.replace(/\r\n?/g, "\n");
  const { matter, body } = splitFrontMatter(text, place.path);
  const { value } = parseYaml(withQuotedDescription(withOnlyKeys(matter, KEYS)), place.path);
  const entries = Object.entries(value ?? {}).map(([key, inner]) => [foldName(key), inner]);
  const { data } = header.safeParse(Object.fromEntries(entries));
  if (!data) throw new UserError(`${place.path} needs front matter with a \`description\`, at the top of the file.`);
  if (parseSwitch(data.disablemodelinvocation ?? false)) return undefined;

  const description = data.description.trim().replace(/\s+/g, " ").slice(0, LONGEST_DESCRIPTION);
  return {
    name: data.name ?? basename(folder),
    description,
    folder: dirname(place.path),
    path: place.path,
    body,
  };
}

export const loadSkill = defineTool({
  name: "load_skill",
  description: "Read one of the listed skills.",
  schema: z.object({ name: z.string() }),
  risk: "read_only",
  examine: async ({ name }) => ({ parts: [{ text: name }] }),

  async run({ name }, { workspace }) {
    const skills = await findSkills(workspace);
    const skill = skills.find((each) => each.name === name);
    const names = skills.map((each) => each.name);
    if (!skill)
      throw new ToolError(
        `There is no skill "${name}". ${names.length ? suggest(name, names) : "This project has none."}`,
      );

    const bundled = (await workspace.files()).filter((path) => isWithin(path, skill.folder) && path !== skill.path);
    return bundled.length ? `${skill.body}\n\nIts files:\n${outline(bundled, 40).join("\n")}` : skill.body;
  },
});
