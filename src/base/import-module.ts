/**
 * Loads an ES module from outside the build. In the command, any other `import()` becomes a `require`, because code
 * from V8's cache cannot import; this file is kept out of that cache.
 */
export const importModule = <Module>(specifier: string): Promise<Module> => import(specifier);
