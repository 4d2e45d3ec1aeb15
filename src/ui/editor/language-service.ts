import {
  ModuleResolutionKind,
  ScriptTarget,
  typescriptDefaults,
} from 'monaco-editor/languages/features/typescript/register';
import TypeScriptWorker from 'monaco-editor/languages/features/typescript/ts.worker?worker';

// Cells share one scope here, which completes one's variables in another. It also makes a name that is defined again
// look like a mistake, so only syntax errors can be believed.
typescriptDefaults.setDiagnosticsOptions({ noSemanticValidation: true, noSuggestionDiagnostics: true });
typescriptDefaults.setEagerModelSync(true);
typescriptDefaults.setCompilerOptions({
  target: ScriptTarget.ESNext,
  lib: ['esnext', 'webworker'],
  moduleResolution: ModuleResolutionKind.NodeJs,
  allowNonTsExtensions: true,
});

let resolveWanted: () => void;
const wanted = new Promise<void>((resolve) => (resolveWanted = resolve));

/** TypeScript takes a core for seconds to start, which someone who only reads and runs should not pay for. */
export function startLanguageService(): void {
  resolveWanted();
}

export async function createTypeScriptWorker(): Promise<Worker> {
  await wanted;
  const { default: declarations } = await import('virtual:api-types');
  const members = /interface Api \{(.*?)^\}/ms.exec(declarations['src/api/index.d.ts'])![1];
  const globals = members.replaceAll(/^ {4}(\w+):.*$/gm, "declare const $1: import('./src/api/index.ts').Api['$1'];");
  const files = Object.entries({ ...declarations, 'globals.d.ts': globals });
  typescriptDefaults.setExtraLibs(files.map(([path, content]) => ({ filePath: `file:///${path}`, content })));
  return new TypeScriptWorker();
}
