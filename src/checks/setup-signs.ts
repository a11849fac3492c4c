// What tools print when the machine lacks something, whatever state the project's code is in.

/** Each pattern captures the program's name. */
export const NO_PROGRAM = [
  /(?:sh|make[^:]*|env): (?:line \d+: |\d+: )?([^\s:]+): (?:command )?not found$/m,
  /^g?make[^:]*: ([\w+.-]+): (?:No such file or directory|Command not found)\n.*Error 127/m,
  /\bcommand not found: ([\w.-]+)/,
  /\bCommand "([\w.-]+)" not found/,
  /python[\d.]*: No module named '?(pytest|mypy|ruff|pyright|flake8|pylint|black|tox|nox|coverage)\b/,
  /no such command: `(\w+)`/,
  /Failed to spawn: `([\w.-]+)`/,
  /linker `([\w.+-]+)` not found/,
  /Missing script: "?([^\s"]+)/,
];

/** A package manager wanted to download something, and checks have no network. */
export const NOT_DOWNLOADED =
  /module lookup disabled by GOPROXY=off|\b(using|in|the|for|note:) offline mode|--offline`? was specified|Network connectivity is disabled/;

/** The first line that matches is quoted to the user, so these need not capture a name. */
export const MISSING_PART: { sign: RegExp; what: string }[] = [
  {
    what: "another version of its toolchain",
    sign: /toolchain '[^']+' is not installed|is not installed for the toolchain|requires (go >=|rustc) \d|toolchain not available|pyenv: version .* is not installed|No version is set for|JAVA_HOME.* (is not (set|defined)|invalid directory)|invalid (target|source) release|release version \d+ not supported|NODE_MODULE_VERSION/,
  },
  {
    what: "another version of Java or Maven",
    sign: /class file has wrong version|Unsupported class file major version|by a more recent version of the Java Runtime|(Source|Target) option [\d.]+ is no longer supported|module jdk\.compiler does not (export|"opens)|Cannot find a Java installation|Detected (JDK|Maven) [Vv]ersion.* not in the allowed range|requires Maven version \d/,
  },
  {
    what: "a plugin",
    sign: /error: unrecognized arguments: .*--(cov|numprocesses|timeout|benchmark|asyncio|mypy|reruns)|Missing required plugins|Error importing plugin|ESLint couldn't find the (plugin|config) "[^.]|Preset [\w@/-]+ not found|Test environment [\w@/-]+ cannot be found|MISSING DEPENDENCY/,
  },
  { what: "another version of a plugin", sign: /PluginValidationError: Plugin '[\w.-]+' for hook/ },
  {
    what: "the output of a package's install script",
    sign: /Could not locate the bindings file|Cannot find module '[^']+\.node'|No native build was found|Could not find Chrom(e|ium)|Cypress binary is missing|Electron failed to install/,
  },
  {
    what: "a library",
    sign: /^ +Could NOT find \w+|Could not find a package configuration file|No CMAKE_\w+_COMPILER could be found|not found in the pkg-config search path|error while loading shared libraries|Could not find gem |Bundler::GemNotFound/,
  },
];

/** Python packages whose name on PyPI is not their module's name with "py" or "python" added. */
const DISTRIBUTIONS = new Map([
  ["attr", "attrs"],
  ["bs4", "beautifulsoup4"],
  ["cv2", "opencv-python"],
  ["pil", "pillow"],
  ["sklearn", "scikit-learn"],
]);

/** The names under which a manifest may ask for the package that is imported by this name. */
export function listPackageNames(imported: string): string[] {
  const name = imported.toLowerCase();
  const dashed = name.replaceAll("_", "-");
  return [name, dashed, `py${name}`, `python-${dashed}`, DISTRIBUTIONS.get(name) ?? name];
}
