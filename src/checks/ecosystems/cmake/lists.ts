// Reads the commands of a CMakeLists.txt. Conditions and variables are left to CMake.
export const CMAKE_FILE = /(^|\/)(CMakeLists\.txt|[^/]+\.cmake)$/;

export interface CmakeCommand {
  /** In lower case. */
  name: string;
  /** Without their quotes. */
  args: string[];
}

const QUOTED = String.raw`"(?:\\[^]|[^"\\])*"`;
const COMMENT = new RegExp(String.raw`(${QUOTED})|#\[\[[^]*?\]\]|#.*`, "g");
const COMMAND = new RegExp(String.raw`^[ \t]*(\w+)[ \t]*\(((?:${QUOTED}|[^()"])*)`, "gm");
const ARGUMENT = new RegExp(String.raw`${QUOTED}|[^\s"]+`, "g");

export const readCommands = (text: string): CmakeCommand[] =>
  [...text.replace(COMMENT, "$1").matchAll(COMMAND)].map(([, name = "", args = ""]) => ({
    name: name.toLowerCase(),
    args: (args.match(ARGUMENT) ?? []).map((arg) => arg.replace(/^"|"$/g, "")),
  }));
