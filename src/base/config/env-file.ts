import { parseEnv } from "node:util";
import { UserError } from "../errors.ts";

const ASSIGNMENT = /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*("[^"]*"|'[^']*'|`[^`]*`|[^\n#]*)(.*)/;

/**
 * Parses the user's env file. Node's parser skips lines that it cannot read and cuts values at `#`, so this refuses
 * such lines first. The file holds keys, so no error quotes a value.
 */
export function parseEnvFile(text: string, file: string): NodeJS.ProcessEnv {
  const variables: NodeJS.ProcessEnv = {};
  for (let rest = text, line = 1; rest; ) {
    const [whole = rest.split("\n", 1)[0] ?? "", name, value = "", after = ""] = ASSIGNMENT.exec(rest) ?? [];
    const refuse = (why: string) => new UserError(`${file}:${line}: ${why}.`);

    if (!name && !/^\s*(#|$)/.test(whole)) throw refuse("this is not a NAME=value line");
    if (after.startsWith("#") && !/\s$/.test(value)) throw refuse(`# would cut the value of ${name}. Put it in quotes`);
    if (!/^\s*(#|$)/.test(after) || (/^["'`“‘]/.test(value) && !/^(["'`]).*\1$/s.test(value)))
      throw refuse(`the value of ${name} needs one pair of straight quotes around all of it`);
    if (/^"?\$[({A-Za-z_]/.test(value))
      throw refuse(
        `${name} is not expanded as in a shell. Write its value out, or use \`keyCommands\` in the settings`,
      );

    if (name) Object.assign(variables, parseEnv(`${name}=${value.trim()}`));
    line += whole.split("\n").length;
    rest = rest.slice(whole.length + 1);
  }
  return variables;
}
