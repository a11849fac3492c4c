import { listSkills } from "../../../operations/project/skills.ts";
import type { CommandContext } from "../context.ts";
import { renderTable } from "../render/table.ts";

const NONE = "This project has no skills. Add one as .agents/skills/<name>/SKILL.md";

export async function list({ app, caller, colours, print }: CommandContext): Promise<void> {
  const skills = await listSkills(app.paths, caller);
  const rows = skills.map(({ name, path, description }) => [name, path, description]);
  await print(skills, () => (rows.length ? renderTable(["SKILL", "PATH", "DESCRIPTION"], rows, colours) : NONE));
}
