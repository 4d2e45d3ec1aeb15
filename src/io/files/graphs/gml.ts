import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { byteOrderMarkLength, CR, decodeText, endOfLine, LF, QUOTE, SPACE, countLineBreaks } from '../input/bytes.ts';
import { excerpt, Unreadable } from '../input/errors.ts';
import { MAX_NESTING_DEPTH } from '../input/limits.ts';
import { readBytes, type Source } from '../input/source.ts';
import { CLOSE_ARRAY, OPEN_ARRAY, TOO_DEEP, type Json, type JsonObject } from '../json/parser.ts';
import { textOfJson } from '../json/values.ts';
import { takeId, type GraphDocument } from './document.ts';
import { asText, decodeEntities, parseNumber } from './scalars.ts';

const HASH = 35;

/** NetworkX puts this before a list's only element, since a key that is not repeated would be no list. */
const LIST_START = '_networkx_list_start';

/** GML is keys, each followed by a number, a string or a list of keys in brackets. */
class GmlParser {
  line = 1;
  private position: number;

  constructor(
    private readonly bytes: Uint8Array,
    private readonly decodeNamed: (entity: string) => string,
  ) {
    this.position = byteOrderMarkLength(bytes);
  }

  /** Calls `read` for each key up to the closing bracket, or the end of the file at depth 0. It must parse the value. */
  eachKey(depth: number, read: (key: string) => void): void {
    if (depth > MAX_NESTING_DEPTH) throw new Unreadable(TOO_DEEP);
    if (depth > 0 && this.peek() !== OPEN_ARRAY) throw new Unreadable('a list in [ ] should come next.');
    if (depth > 0) this.position++;
    while (this.peek() !== (depth > 0 ? CLOSE_ARRAY : -1)) read(this.word());
    this.position++;
  }

  /** A repeated key makes an array. */
  list(depth: number): JsonObject {
    const members: JsonObject = new Map();
    this.eachKey(depth, (key) => {
      const [earlier, value] = [members.get(key), this.value(depth)];
      if (Array.isArray(earlier)) earlier.push(value);
      else if (value === LIST_START || value === '[]') members.set(key, []);
      else members.set(key, earlier === undefined ? value : [earlier, value]);
    });
    return members;
  }

  value(depth: number): Json {
    const first = this.peek();
    if (first === OPEN_ARRAY) return this.list(depth + 1);
    if (first === QUOTE) return asText(decodeEntities(this.string(), this.decodeNamed));
    const word = this.word();
    // A leading zero makes a code.
    return (/^[+-]?0\d/.test(word) ? undefined : parseNumber(word)) ?? asText(word);
  }

  private peek(): number {
    const { bytes } = this;
    for (; this.position < bytes.length; this.position++) {
      if (bytes[this.position] === HASH) this.position = endOfLine(bytes, this.position);
      const byte = bytes[this.position];
      if (byte > SPACE) return byte;
      if (byte === LF || (byte === CR && bytes[this.position + 1] !== LF)) this.line++;
    }
    return -1;
  }

  private word(): string {
    const { bytes, position: start } = this;
    if (start >= bytes.length) throw new Unreadable('the file ends inside a list. Check that it was saved in full.');
    let end = start;
    while (bytes[end] > SPACE && bytes[end] !== OPEN_ARRAY && bytes[end] !== CLOSE_ARRAY && bytes[end] !== QUOTE) end++;
    if (end === start)
      throw new Unreadable(
        `this is not valid GML: a key or a value is missing before ${excerpt(String.fromCharCode(bytes[start]))}.`,
      );
    this.position = end;
    return decodeText(bytes, start, end);
  }

  private string(): string {
    const start = this.position + 1;
    const end = this.bytes.indexOf(QUOTE, start);
    if (end < 0) throw new Unreadable('a quote is opened and never closed.');
    const text = decodeText(this.bytes, start, end);
    this.line += countLineBreaks(this.bytes, start, end);
    this.position = end + 1;
    return text;
  }
}

function isTrue(text: string): boolean {
  return /^(1|true)$/i.test(text);
}

export async function parseGml(task: TaskContext, source: Source, graph: GraphDocument): Promise<void> {
  const { decodeHTMLStrict } = await import('entities/decode');
  const parser = new GmlParser(await readBytes(task, source, 0, source.size), decodeHTMLStrict);
  let graphs = 0;
  graph.line = () => parser.line;

  function readGraphKey(key: string): void {
    task.checkCancelled();
    const name = key.toLowerCase();
    if (name !== 'node' && name !== 'edge') {
      const value = parser.value(1);
      if (name === 'directed') graph.isDirected = isTrue(textOfJson(value!));
      return;
    }
    const attributes = parser.list(2);
    const id = takeId(attributes, 'id');
    if (name === 'node') return graph.addVertex(id, attributes);
    // Gephi gives each edge its own direction where they differ.
    const isDirected = /^[01]$/.test(textOfJson(attributes.get('directed') ?? ''))
      ? isTrue(takeId(attributes, 'directed')!)
      : undefined;
    graph.addEdge(takeId(attributes, 'source'), takeId(attributes, 'target'), attributes, isDirected);
  }

  parser.eachKey(0, (key) => {
    if (key.toLowerCase() !== 'graph') parser.value(0);
    else if (++graphs > 1) throw new Unreadable('it holds more than one graph. Save each in a file of its own.');
    else parser.eachKey(1, readGraphKey);
  });
  if (graphs === 0) throw new Unreadable('this is not valid GML: it has no graph.');
}
