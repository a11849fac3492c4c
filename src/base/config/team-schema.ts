import { UserError } from "../errors.ts";
import { quoteDescription, refuseMisplacedOptions, splitFrontMatter } from "../front-matter.ts";
import { parseBoolean, parseChoice } from "../parse-units.ts";
import { readTextFile } from "../text-file.ts";
import { listOf, names, namesOf, parsed, readYaml, section, text } from "./schema-fields.ts";

const pattern = parsed((value) => {
  try {
    return new RegExp(String(value)).source;
  } catch {
    throw new UserError(`${JSON.stringify(value)} is not a regular expression`);
  }
});

const teamOptions = {
  tags: namesOf(text.transform((tag) => tag.toLowerCase())).default([]),
  when: listOf(pattern).default([]),
  tools: names.default(["*"]),
  readOnly: parsed(parseBoolean).default(false),
  validators: namesOf(parsed((value) => parseChoice(value, ["reviewer"]))).default([]),
  model: text.optional(),
  executor: text.optional(),
};
const team = section({ description: text.default(""), ...teamOptions });

/** Reads a team's Markdown file. The front matter holds its options, and the body is its role prompt. */
export function readTeamFile(file: string) {
  const content = readTextFile(file);
  // An empty file would replace the built-in team of that name, even a read-only one, with a team that may do anything.
  if (!content.trim()) throw new UserError(`${file} is empty. Describe the team in it, or delete it.`);
  const { matter, body: role } = splitFrontMatter(content, file);
  refuseMisplacedOptions(content, file, Object.keys(teamOptions));
  const read = readYaml(team, quoteDescription(matter), file);
  if (read.readOnly && read.executor)
    throw new UserError(`${file}: an executor changes files, so a \`readOnly\` team cannot have one.`);
  return { ...read, role };
}
