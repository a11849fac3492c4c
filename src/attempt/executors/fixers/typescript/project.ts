import type TypeScript from "typescript";
import type { Compiler } from "./compiler.ts";

export interface TypeScriptConfig {
  ts: Compiler;
  folder: string;
  parsed: TypeScript.ParsedCommandLine;
}

export type CompilerError = TypeScript.DiagnosticWithLocation;

/** A language service over drafts held in memory. Nothing here writes to the disk. */
export interface TypeScriptProject {
  ts: Compiler;
  service: TypeScript.LanguageService;
  program(): TypeScript.Program;
  source(file: string): TypeScript.SourceFile;
  parses(file: string): boolean;
  errors(file: string): CompilerError[];
  /** Replaces a file's text in memory. The program is only rebuilt at the next query, once for all drafts. */
  draft(file: string, text: string): void;
}

export function openTypeScriptProject({ ts, folder, parsed }: TypeScriptConfig): TypeScriptProject {
  const drafts = new Map<string, { text: string; version: number }>();
  let version = 0;

  const host = {
    ...ts.sys,
    useCaseSensitiveFileNames: () => ts.sys.useCaseSensitiveFileNames,
    getCurrentDirectory: () => folder,
    getCompilationSettings: () => parsed.options,
    getProjectReferences: () => parsed.projectReferences,
    // Read referenced projects from their sources, as an editor does, because they may never have been built.
    useSourceOfProjectReferenceRedirect: () => true,
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getProjectVersion: () => String(version),
    getScriptFileNames: () => parsed.fileNames,
    getScriptVersion: (file: string) => String(drafts.get(file)?.version ?? 0),
    getScriptSnapshot(file: string) {
      const text = drafts.get(file)?.text ?? ts.sys.readFile(file);
      return text === undefined ? undefined : ts.ScriptSnapshot.fromString(text);
    },
  };
  const service = ts.createLanguageService(host);

  function program(): TypeScript.Program {
    const current = service.getProgram();
    if (!current) throw new Error(`TypeScript could not load the project in ${folder}.`);
    return current;
  }

  function source(file: string): TypeScript.SourceFile {
    const found = program().getSourceFile(file);
    if (!found) throw new Error(`${file} is not part of the project in ${folder}.`);
    return found;
  }

  function errors(file: string): CompilerError[] {
    const all = [...service.getSyntacticDiagnostics(file), ...program().getSemanticDiagnostics(source(file))];
    return all.filter((each): each is CompilerError => each.category === ts.DiagnosticCategory.Error && !!each.file);
  }

  return {
    ts,
    service,
    program,
    source,
    errors,
    parses: (file) => service.getSyntacticDiagnostics(file).length === 0,
    draft: (file, text) => void drafts.set(file, { text, version: ++version }),
  };
}
