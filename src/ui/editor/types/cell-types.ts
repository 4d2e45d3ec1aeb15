import { libFileMap } from 'monaco-editor/languages/features/typescript/lib/lib';
import {
  typescript as ts,
  type Description,
  type Diagnostic,
  type LanguageService,
  type Span,
} from 'monaco-editor/languages/features/typescript/lib/typescriptServices';
import { sameContent, type Cell } from '../../../notebook/cell.ts';
import { moduleOf, pathOf, shapeOf, type CellModule, type CellShape } from './cell-modules.ts';

export type { Span };

interface Explanation {
  signature: string;
  /** Markdown. */
  documentation: string;
}

interface SignatureHelp {
  signatures: { label: string; documentation: { value: string }; parameters: { label: [number, number] }[] }[];
  activeSignature: number;
  activeParameter: number;
}

/** Not strict: cells are often plain JavaScript, and rows have whatever columns the data has. */
const COMPILER_OPTIONS = {
  target: ts.ScriptTarget.ESNext,
  module: ts.ModuleKind.ESNext,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  lib: ['lib.esnext.d.ts', 'lib.webworker.d.ts', 'lib.webworker.iterable.d.ts', 'lib.webworker.asynciterable.d.ts'],
  types: [],
  allowImportingTsExtensions: true,
  noEmit: true,
};

const GLOBALS = '/globals.d.ts';
/** Inferred for messages, ids and pair elements, and often wider than the value, so errors about them may be false. */
const VAGUE_TYPE = String.raw`(unknown|Id|(string|number) \| (number|bigint|\(?string)[^']*)`;
const BLAMES_VAGUE_TYPE = new RegExp(`(^Type|^Argument of type|on type|to types|' and) '${VAGUE_TYPE}'`);
const MAY_BE_NUMBER = new RegExp(`^(${VAGUE_TYPE}|Date|boolean)$`);
const NOT_A_NUMBER_CODES = [2362, 2363];
const RESOLVE_WITHOUT_VALUE_CODE = 2794;
const MISSING_NAME = /^Cannot find name '([\p{ID_Continue}]+)'/u;
const MISSING_PROPERTY = /^Property '([\w$]+)' does not exist/;

function globalsOf(apiIndex: string): string {
  const members = /interface Api \{(.*?)^\}/ms.exec(apiIndex)![1];
  return members.replaceAll(/^ {4}(\w+):.*$/gm, "declare const $1: import('./src/api/index.ts').Api['$1'];");
}

function explain({ displayParts, documentation, tags = [] }: Description): Explanation {
  const remarks = tags.map(({ name, text }) => `*@${name}* ${ts.displayPartsToString(text)}`);
  return {
    // Hides that names from earlier cells are implemented as imports.
    signature: ts
      .displayPartsToString(displayParts)
      .replace(/^\(alias\) /, '')
      .replace(/\nimport [^\n]+$/, ''),
    documentation: [ts.displayPartsToString(documentation), ...remarks].join('\n\n'),
  };
}

/** The TypeScript language service over a notebook's cells. Offsets are relative to a cell's own source. */
export class CellTypes {
  private readonly service: LanguageService;
  private readonly declarations: Map<string, string>;
  private cells: [Cell, CellShape][] = [];
  private readonly modules = new Map<string, CellModule>();
  /** Any of these may be a variable of Python's, which TypeScript cells see too. */
  private pythonWords = new Set<string>();
  private version = 0;

  /** Takes the declarations of the API, by path. */
  constructor(declarations: Record<string, string>) {
    const files = Object.entries({ ...libFileMap, ...declarations });
    this.declarations = new Map(files.map(([path, text]) => [`/${path}`, text]));
    this.declarations.set(GLOBALS, globalsOf(declarations['src/api/index.d.ts']));
    const readFile = (path: string): string | undefined => this.modules.get(path)?.text ?? this.declarations.get(path);
    this.service = ts.createLanguageService({
      getCompilationSettings: () => COMPILER_OPTIONS,
      getCurrentDirectory: () => '/',
      getDefaultLibFileName: () => '/lib.esnext.d.ts',
      getProjectVersion: () => String(this.version),
      getScriptFileNames: () => [GLOBALS, ...this.modules.keys()],
      getScriptVersion: (path: string) => this.modules.get(path)?.text ?? '',
      getScriptSnapshot: (path: string) =>
        readFile(path) === undefined ? undefined : ts.ScriptSnapshot.fromString(readFile(path)!),
      useCaseSensitiveFileNames: () => true,
      fileExists: (path: string) => readFile(path) !== undefined,
      readFile,
    });
  }

  setCells(cells: readonly Cell[]): void {
    const known = new Map(this.cells.map((entry) => [entry[0].id, entry]));
    this.cells = cells
      .filter(({ kind }) => kind === 'code' || kind === 'sql')
      .map((cell) => {
        const old = known.get(cell.id);
        return old && sameContent(old[0], cell) ? old : [cell, shapeOf(cell)];
      });
    const python = cells.filter(({ kind }) => kind === 'python');
    this.pythonWords = new Set(python.flatMap(({ source }) => source.match(/\p{ID_Continue}+/gu) ?? []));
    this.modules.clear();
    for (const [i, [cell, shape]] of this.cells.entries()) {
      this.modules.set(pathOf(cell.id), moduleOf(cell, shape, this.cells.slice(0, i)));
    }
    this.version++;
  }

  /** A cell's syntax errors if it has any, since type errors would then mislead, and otherwise its type errors. */
  problems(id: string): (Span & { message: string })[] {
    const path = pathOf(id);
    const { start, end } = this.modules.get(path)!;
    const syntax = this.service.getSyntacticDiagnostics(path);
    return (syntax.length > 0 ? syntax : this.service.getSemanticDiagnostics(path))
      .filter((found) => found.start >= start && found.start <= end && !this.mayBeFalsePositive(path, found))
      .map((found) => ({
        start: found.start - start,
        length: found.length,
        message: ts
          .flattenDiagnosticMessageText(found.messageText, '\n')
          .replace('it is an import', 'it is a constant'),
      }));
  }

  completions(id: string, offset: number): { name: string; kind: string; sortText: string; span?: Span }[] {
    const { entries = [] } = this.service.getCompletionsAtPosition(...this.place(id, offset), {}) ?? {};
    return entries.map(({ name, kind, sortText, replacementSpan }) => ({
      name,
      kind,
      sortText,
      span: replacementSpan && this.inCell(id, replacementSpan),
    }));
  }

  explainCompletion(id: string, offset: number, name: string): Explanation {
    return explain(this.service.getCompletionEntryDetails(...this.place(id, offset), name) ?? {});
  }

  explainName(id: string, offset: number): (Explanation & Span) | undefined {
    const info = this.service.getQuickInfoAtPosition(...this.place(id, offset));
    return info && { ...explain(info), ...this.inCell(id, info.textSpan) };
  }

  signatureHelp(id: string, offset: number): SignatureHelp | undefined {
    const help = this.service.getSignatureHelpItems(...this.place(id, offset), {
      triggerReason: { kind: 'retrigger' },
    });
    if (!help) return undefined;
    const signatures = help.items.map((item) => {
      let label = ts.displayPartsToString(item.prefixDisplayParts);
      const parameters = item.parameters.map(({ displayParts }, i): { label: [number, number] } => {
        if (i > 0) label += ', ';
        return { label: [label.length, (label += ts.displayPartsToString(displayParts)).length] };
      });
      label += ts.displayPartsToString(item.suffixDisplayParts);
      return { label, parameters, documentation: { value: ts.displayPartsToString(item.documentation) } };
    });
    return { signatures, activeSignature: help.selectedItemIndex, activeParameter: help.argumentIndex };
  }

  private place(id: string, offset: number): [path: string, position: number] {
    return [pathOf(id), this.modules.get(pathOf(id))!.start + offset];
  }

  private inCell(id: string, { start, length }: Span): Span {
    return { start: start - this.modules.get(pathOf(id))!.start, length };
  }

  /** Cells rarely have type annotations, so an error is reported only if the code is wrong for every possible value. */
  private mayBeFalsePositive(path: string, { code, start, length, messageText }: Diagnostic): boolean {
    if (code === RESOLVE_WITHOUT_VALUE_CODE) return true;
    const [message] = ts.flattenDiagnosticMessageText(messageText, '\n').split('\n');
    if (this.pythonWords.has(MISSING_NAME.exec(message)?.[1] ?? '')) return true;
    if (!NOT_A_NUMBER_CODES.includes(code)) {
      return BLAMES_VAGUE_TYPE.test(message) || this.isAssignedSomewhere(MISSING_PROPERTY.exec(message)?.[1]);
    }
    const program = this.service.getProgram();
    let operand = ts.getTokenAtPosition(program.getSourceFile(path), start);
    while (operand.end < start + length) operand = operand.parent;
    const checker = program.getTypeChecker();
    return MAY_BE_NUMBER.test(checker.typeToString(checker.getTypeAtLocation(operand)));
  }

  /** JavaScript adds properties by assignment, as in `this.total = 0`, which TypeScript reports as an error. */
  private isAssignedSomewhere(property: string | undefined): boolean {
    if (!property) return false;
    const assignment = new RegExp(`\\.${property.replaceAll('$', '\\$')}\\s*(\\?\\?|\\|\\|)?=(?![=>])`);
    return this.cells.some(([{ source }]) => assignment.test(source));
  }
}
