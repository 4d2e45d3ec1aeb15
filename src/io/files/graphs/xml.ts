import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { parseBoolean } from '../fields/evidence.ts';
import { parseDouble, parseLong } from '../fields/numbers.ts';
import { scalarKindOfText } from '../fields/text-of.ts';
import { excerpt, notInEncoding, Unreadable } from '../input/errors.ts';
import { MAX_NESTING_DEPTH } from '../input/limits.ts';
import { streamBytes, type Source } from '../input/source.ts';
import { JsonParser, numberOf, Numeral, TOO_DEEP, Verbatim, type Json } from '../json/parser.ts';
import { KINDS } from '../json/shape.ts';
import type { Attributes, Elements, GraphDocument } from './document.ts';

export type XmlAttributes = Partial<Record<string, string>>;

/** Names come without their prefix. `text` is what the element held since its last child. */
export interface XmlHandler {
  open(name: string, attributes: XmlAttributes): void;
  close(name: string, text: string): void;
}

/** The namespace prefix under which our writers record what the formats cannot express. Other programs ignore it. */
export const OWN_PREFIX = 'kindling';

/** Streams a file through a parser that expands no custom entities and fetches nothing. */
export async function parseXml(
  task: TaskContext,
  source: Source,
  graph: GraphDocument,
  handler: XmlHandler,
): Promise<void> {
  const { SaxesParser } = await import('saxes');
  const parser = new SaxesParser();
  const local = (name: string): string => name.slice(name.indexOf(':') + 1);
  let text = '';
  let depth = 0;
  graph.line = () => parser.line;
  parser.on('error', ({ message }) => {
    throw new Unreadable(`this is not valid XML: ${message.replace(/^\d+:\d+: |\.$/g, '')}. Export the file again.`);
  });
  parser.on('text', (more) => (text += more));
  parser.on('cdata', (more) => (text += more));
  parser.on('opentag', ({ name, attributes }) => {
    if (++depth > MAX_NESTING_DEPTH) throw new Unreadable(TOO_DEEP);
    if (attributes[`${OWN_PREFIX}:ids`] === 'text') graph.hasTextIds = true;
    text = '';
    handler.open(local(name), attributes);
  });
  parser.on('closetag', ({ name }) => {
    depth--;
    handler.close(local(name), text);
    text = '';
  });
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let hasBegun = false;
  for await (const bytes of streamBytes(task, source)) {
    let chunk: string;
    try {
      chunk = decoder.decode(bytes, { stream: true });
    } catch {
      graph.line = () => undefined;
      throw new Unreadable(notInEncoding('UTF-8'));
    }
    // XML allows nothing before the declaration, so leading white space is moved behind it.
    parser.write(hasBegun ? chunk : chunk.replace(/^(\s+)(<\?xml.*?\?>)/, '$2$1'));
    hasBegun = true;
  }
  parser.close();
}

const KINDS_OF_TYPES = new Map<string, keyof typeof KINDS>([
  ...['int', 'integer', 'long', 'short', 'byte'].map((type) => [type, 'long'] as const),
  ...['float', 'double', 'bigdecimal'].map((type) => [type, 'double'] as const),
  ['boolean', 'boolean'],
]);

export function asText(text: string): Json {
  return scalarKindOfText(text) === 'string' ? text : new Verbatim(text);
}

/** Splits a list written as `[a, 'b, c']`, `a, b` or `a|b`. */
function splitList(text: string): string[] {
  const inner = text.trim().replace(/^\[(.*)\]$/s, '$1');
  const items = inner.match(/\s*(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^,|;]+)/g) ?? [];
  const unquote = (item: string): string =>
    /^(["']).*\1$/s.test(item) ? item.slice(1, -1).replace(/\\(.)/g, '$1') : item;
  return items
    .map((item) => item.trim())
    .filter(Boolean)
    .map(unquote);
}

/** An attribute's text as the type that the file declares for it. */
export function typedValue(name: string, type: string, text: string): Json {
  if (type === 'json') return new JsonParser(new TextEncoder().encode(text)).value();
  if (type === 'date' || type === 'timestamp') return text;
  if (type.startsWith('list')) return splitList(text).map((item) => typedValue(name, type.slice('list'.length), item));
  const kind = KINDS_OF_TYPES.get(type);
  if (!kind) return asText(text);
  const trimmed = text.trim();
  if (trimmed === '') return null;
  const value =
    kind === 'boolean'
      ? parseBoolean(trimmed, true)
      : kind === 'long'
        ? (parseLong(trimmed) ?? parseDouble(trimmed, '.'))
        : parseDouble(trimmed, '.');
  if (value === undefined || trimmed.includes(',')) {
    throw new Unreadable(
      `the attribute ${excerpt(name)} is declared as ${type}, but here it is ${excerpt(text)}. Correct the value or the type.`,
    );
  }
  if (typeof value === 'boolean') return value;
  return Object.is(value, -0) ? new Numeral('-0.0') : numberOf(String(value));
}

/** The attributes that a file declares for its vertices, or for its edges. */
export class Declarations {
  private readonly byId = new Map<string, { name: string; type: string }>();
  private readonly defaults: Attributes = new Map();

  constructor(private readonly elements: Elements) {}

  declare(id: string, name: string, tag: XmlAttributes, declaredType = 'string'): void {
    const type = tag[`${OWN_PREFIX}:type`] ?? declaredType.toLowerCase();
    this.byId.set(id, { name, type });
    const kind = type === 'date' || type === 'timestamp' ? type : KINDS_OF_TYPES.get(type);
    this.elements.declare(name, kind ? KINDS[kind] : 0);
  }

  setDefault(id: string, text: string): void {
    this.set(this.defaults, id, text);
  }

  /** The default attributes for a new vertex or edge. */
  start(): Attributes {
    return new Map(this.defaults);
  }

  /** Sets an attribute. One that was not declared is text, and is named by its id. */
  set(attributes: Attributes, id: string, text: string): void {
    const { name, type } = this.byId.get(id) ?? { name: id, type: 'string' };
    attributes.set(name, typedValue(name, type, text));
  }
}
