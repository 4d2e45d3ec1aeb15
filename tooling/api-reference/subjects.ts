import { compileApi, ts, type Declared, type Node, type Signature, type Type } from './compiler.ts';

export interface Member {
  name: string;
  /** One for each overload. */
  signatures: string[];
  calls: Signature[];
  documentation: string;
  /** The types that its signatures name. */
  mentions: Place[];
}

export interface Place {
  name: string;
  /** Its name, unless something in scope has that too. */
  heading: string;
  /** The file of src/api that declares it or, for a type of the engine, that first leads to it. */
  file: string;
}

/** A name in a cell's scope, or a type that can be reached from one. */
export interface Subject extends Place {
  kind: 'object' | 'options' | 'alias';
  documentation: string;
  members: Member[];
}

const { Alias, Class, Interface, Optional, TypeAlias } = ts.SymbolFlags;
const FORMAT = ts.TypeFormatFlags.NoTruncation | ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope;
/** An inferred type is written with the file that it comes from. */
const IMPORT = /import\("[^"]*"\)\./g;
/** Observable Plot has a reference of its own. */
const DOCUMENTED_ELSEWHERE = new Set(['Plot']);
/** What the graph views send to the page. */
const INTERNAL_FILES = /outputs\/graph-outputs/;

const fileOf = (symbol: Declared): string => symbol.declarations?.[0].getSourceFile().fileName ?? '';

function isDocumentedType(symbol: Declared): boolean {
  const file = fileOf(symbol);
  return (
    (symbol.flags & (Class | Interface | TypeAlias)) !== 0 && file.startsWith('/src/') && !INTERNAL_FILES.test(file)
  );
}

function isPublic({ name, declarations = [] }: Declared): boolean {
  const isHidden = (node: Node): boolean =>
    (ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier) !== 0;
  return /^[a-z_]\w*$/i.test(name) && name !== 'prototype' && !declarations.some(isHidden);
}

/** Everything that a cell can name or be given, from the API's declarations by path. */
export function findSubjects(
  declarations: Record<string, string>,
  { checker, api } = compileApi(declarations),
): Subject[] {
  const resolve = (symbol: Declared): Declared => (symbol.flags & Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const textOf = (documented: Pick<Declared, 'getDocumentationComment'>): string =>
    documented
      .getDocumentationComment(checker)
      .map(({ text }) => text)
      .join('');
  /** A type is described once, under the name that cells know it by. */
  const places = new Map<Declared, Place>();
  const waiting: Declared[] = [];

  function mentionsIn(node: Node, file: string): Place[] {
    const named = node.typeName && checker.getSymbolAtLocation(node.typeName);
    const symbol = named && resolve(named);
    const found: Place[] = [];
    if (symbol && isDocumentedType(symbol)) {
      if (!places.has(symbol)) {
        const { name } = symbol;
        const heading = globals.some((global) => global.name === name) ? `${name} objects` : name;
        places.set(symbol, { name, heading, file: fileOf(symbol).startsWith('/src/api/') ? fileOf(symbol) : file });
        waiting.push(symbol);
      }
      found.push(places.get(symbol)!);
    }
    ts.forEachChild(node, (child) => void found.push(...mentionsIn(child, file)));
    return found;
  }

  function describe(property: Declared, file: string): Member {
    const { name } = property;
    const symbol = resolve(property);
    const type = checker.getTypeOfSymbol(symbol);
    const calls = type.getCallSignatures();
    const nodes = [...(symbol.declarations ?? []), ...calls.flatMap(({ declaration }) => declaration ?? [])];
    const isOptional = (symbol.flags & Optional) !== 0;
    const typeText = (): string => checker.typeToString(type, undefined, FORMAT);
    return {
      name,
      calls,
      signatures:
        calls.length > 0
          ? calls.map((call) => name + checker.signatureToString(call, call.declaration, FORMAT).replace(IMPORT, ''))
          : [isOptional ? `${name}?: ${typeText().replace(/ \| undefined$/, '')}` : `${name}: ${typeText()}`],
      documentation: textOf(symbol) || (calls.map(textOf).find(Boolean) ?? ''),
      mentions: [...new Set(nodes.flatMap((node) => mentionsIn(node, file)))],
    };
  }

  const propertiesOf = (type: Type): Declared[] => checker.getPropertiesOfType(type).filter(isPublic);
  const globals = propertiesOf(checker.getDeclaredTypeOfSymbol(api));
  const classOf = (global: Declared): Declared | undefined => checker.getTypeOfSymbol(global).symbol;
  for (const global of globals) {
    const symbol = classOf(global);
    const isInstance = symbol && checker.getDeclaredTypeOfSymbol(symbol) === checker.getTypeOfSymbol(global);
    if (isInstance) places.set(symbol, { name: symbol.name, heading: global.name, file: fileOf(symbol) });
  }

  const subjects = globals.map((global): Subject => {
    const type = checker.getTypeOfSymbol(global);
    const properties = DOCUMENTED_ELSEWHERE.has(global.name) ? [] : propertiesOf(type);
    const file = fileOf(properties.length > 0 ? resolve(properties[0]) : api);
    const isFunction = type.getCallSignatures().length > 0;
    const members = (isFunction ? [global] : properties).map((property) => describe(property, file));
    const documentation = textOf(global) || textOf(classOf(global)!);
    return {
      name: global.name,
      heading: global.name,
      kind: isFunction ? 'alias' : 'object',
      file,
      documentation,
      members,
    };
  });

  for (const symbol of waiting) {
    const place = places.get(symbol)!;
    const { name, file } = place;
    const documentation = textOf(symbol);
    if (symbol.flags & TypeAlias) {
      const [node] = symbol.declarations!;
      const signatures = [node.getText().replace(/^(export )?(declare )?/, '')];
      const members = [{ name, signatures, calls: [], documentation, mentions: mentionsIn(node, file) }];
      subjects.push({ ...place, kind: 'alias', documentation, members });
    } else {
      const members = propertiesOf(checker.getDeclaredTypeOfSymbol(symbol)).map((property) => describe(property, file));
      subjects.push({ ...place, kind: symbol.flags & Class ? 'object' : 'options', documentation, members });
    }
  }
  return subjects;
}
