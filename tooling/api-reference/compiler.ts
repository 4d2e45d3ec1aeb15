import { libFileMap } from 'monaco-editor/languages/features/typescript/lib/lib';
import { typescript } from 'monaco-editor/languages/features/typescript/lib/typescriptServices';

// The editor's TypeScript compiler, so that the reference says what completion does. These are the parts used here.

export interface Node {
  typeName?: Node;
  dotDotDotToken?: Node;
  getText(): string;
  getSourceFile(): { fileName: string };
}

interface Documented {
  getDocumentationComment(checker: Checker): { text: string }[];
}

export interface Declared extends Documented {
  name: string;
  flags: number;
  declarations?: Node[];
}

export interface Signature extends Documented {
  declaration?: Node;
  parameters: Declared[];
}

export interface Type {
  symbol?: Declared;
  /** Of a union. */
  types?: Type[];
  /** Of a literal. */
  value?: unknown;
  isUnion(): boolean;
  getCallSignatures(): Signature[];
  getNumberIndexType(): Type | undefined;
  getStringIndexType(): Type | undefined;
}

export interface Checker {
  getSymbolAtLocation(node: Node): Declared | undefined;
  getAliasedSymbol(symbol: Declared): Declared;
  getExportsOfModule(module: Declared): Declared[];
  getDeclaredTypeOfSymbol(symbol: Declared): Type;
  getTypeOfSymbol(symbol: Declared): Type;
  getBaseConstraintOfType(type: Type): Type | undefined;
  isTupleType(type: Type): boolean;
  getTypeArguments(type: Type): Type[];
  getPropertiesOfType(type: Type): Declared[];
  typeToString(type: Type, enclosing: undefined, flags: number): string;
  signatureToString(signature: Signature, enclosing: Node | undefined, flags: number): string;
}

export const ts = typescript as unknown as Record<
  'ModifierFlags' | 'ModuleKind' | 'ModuleResolutionKind' | 'ScriptTarget' | 'SymbolFlags' | 'TypeFormatFlags',
  Record<string, number>
> & {
  createProgram(
    roots: string[],
    options: object,
    host: object,
  ): { getTypeChecker(): Checker; getSourceFile(name: string): Node };
  createSourceFile(name: string, text: string, target: number, setsParents: boolean): Node;
  forEachChild(node: Node, visit: (child: Node) => void): void;
  getCombinedModifierFlags(node: Node): number;
};

/** Checks the declarations, which are by path, and gives the interface that lists the names in a cell's scope. */
export function compileApi(declarations: Record<string, string>): { checker: Checker; api: Declared } {
  const root = '/src/api/index.d.ts';
  const readFile = (path: string): string | undefined => declarations[path.slice(1)] ?? libFileMap[path.slice(1)];
  const options = {
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.ESNext,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    strict: true,
    types: [],
  };
  const program = ts.createProgram([root], options, {
    readFile,
    fileExists: (path: string) => readFile(path) !== undefined,
    getSourceFile: (path: string) => readFile(path) && ts.createSourceFile(path, readFile(path)!, options.target, true),
    getDefaultLibFileName: () => '/lib.esnext.d.ts',
    getCurrentDirectory: () => '/',
    getCanonicalFileName: (path: string) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => '\n',
  });
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(root))!);
  return { checker, api: exported.find(({ name }) => name === 'Api')! };
}
