/** Returns the project's files that a text mentions by path or by file name. */
export function findMentionedPaths(text: string, paths: string[]): string[] {
  const words = new Set(
    text.split(/[\s"'`,;:()[\]{}<>|=\\]+/).map((word) => word.replace(/^\.\/|(?<![./])[./]+$/g, "")),
  );
  const isNamed = (path: string) =>
    words.has(path) || words.has(path.slice(path.lastIndexOf("/") + 1)) || (path.includes(" ") && text.includes(path));
  return paths.filter(isNamed);
}
