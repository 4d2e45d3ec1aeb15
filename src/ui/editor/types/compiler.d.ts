// Monaco ships the TypeScript compiler as JavaScript without types. These declare the parts that are used.

declare module 'monaco-editor/languages/features/typescript/lib/lib' {
  export const libFileMap: Record<string, string>;
}

declare module 'monaco-editor/languages/features/typescript/lib/typescriptServices' {
  export interface Node {
    name?: Node;
    text?: string;
    flags: number;
    end: number;
    parent: Node;
    elements?: Node[];
    declarations?: Node[];
    declarationList?: Node;
  }

  export interface Span {
    start: number;
    length: number;
  }

  export type Parts = { text: string }[];

  export interface Description {
    displayParts?: Parts;
    documentation?: Parts;
    tags?: { name: string; text?: Parts }[];
  }

  export interface Diagnostic extends Span {
    code: number;
    messageText: unknown;
  }

  export interface Signature {
    isVariadic: boolean;
    prefixDisplayParts: Parts;
    suffixDisplayParts: Parts;
    documentation: Parts;
    parameters: { displayParts: Parts; documentation: Parts }[];
  }

  export interface LanguageService {
    getProgram(): {
      getSourceFile(file: string): Node;
      getTypeChecker(): { getTypeAtLocation(node: Node): unknown; typeToString(type: unknown): string };
    };
    getSyntacticDiagnostics(file: string): Diagnostic[];
    getSemanticDiagnostics(file: string): Diagnostic[];
    getCompletionsAtPosition(
      file: string,
      position: number,
      options: object,
    ): { entries: { name: string; kind: string; sortText: string; replacementSpan?: Span }[] } | undefined;
    getCompletionEntryDetails(file: string, position: number, name: string): Description | undefined;
    getQuickInfoAtPosition(file: string, position: number): (Description & { textSpan: Span }) | undefined;
    getSignatureHelpItems(
      file: string,
      position: number,
      options: object,
    ): { items: Signature[]; selectedItemIndex: number; argumentIndex: number } | undefined;
  }

  export const typescript: Record<
    'ModuleKind' | 'ModuleResolutionKind' | 'NodeFlags' | 'ScriptTarget',
    Record<string, number>
  > & {
    ScriptSnapshot: { fromString(text: string): unknown };
    createLanguageService(host: object): LanguageService;
    createSourceFile(name: string, text: string, target: number): { statements: Node[]; parseDiagnostics: unknown[] };
    displayPartsToString(parts: Parts | undefined): string;
    flattenDiagnosticMessageText(message: unknown, newLine: string): string;
    forEachChild(node: Node, visit: (child: Node) => void): void;
    getTokenAtPosition(file: Node, position: number): Node;
    isFunctionLike(node: Node): boolean;
    isVariableDeclarationList(node: Node): boolean;
  };
}
