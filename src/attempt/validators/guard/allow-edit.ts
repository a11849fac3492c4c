import picomatch from "picomatch";

/** Whether `--allow-edit` lifts the guard for this file. A folder's name covers what is in it. */
export function isEditAllowed(path: string, allowEdit: string[]): boolean {
  return allowEdit.some((given) => {
    const glob = given.replace(/^\.\//, "").replace(/\/+$/, "");
    if (!glob || glob === ".") return given.startsWith(".");

    // A name such as `app/[id]` is also a valid glob, so it is compared literally first.
    return `${path}/`.startsWith(`${glob}/`) || picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true });
  });
}
