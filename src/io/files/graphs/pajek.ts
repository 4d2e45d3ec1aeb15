import { countOf } from '../../../engine/core/common/format.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { afterLineBreak, byteOrderMarkLength, decodeText, endOfLine } from '../input/bytes.ts';
import { excerpt, Unreadable } from '../input/errors.ts';
import { readBytes, type Source } from '../input/source.ts';
import { numberOf, Numeral } from '../json/parser.ts';
import { MAX_ELEMENTS, type Attributes, type GraphDocument } from './document.ts';
import { asText } from './xml.ts';

const EDGE_SECTIONS = ['*arcs', '*edges', '*arcslist', '*edgeslist', '*matrix'];

function isNumber(word: string | undefined): word is string {
  return word !== undefined && Number.isFinite(Number(word));
}

/** Vertices are numbered from 1. Drawing details such as shapes and colours are left out. */
class PajekParser {
  /** Empty before the vertices, and `other` once a section has begun that is not about this network. */
  private section = '';
  private size = 0;
  /** In a two-mode network, a matrix's columns start after the vertices of the first mode. */
  private firstModeSize = 0;
  private matrixEntries = 0;
  private relation: string | undefined;

  constructor(private readonly graph: GraphDocument) {}

  readLine(words: string[]): void {
    if (this.section === 'other') return;
    if (words[0].startsWith('*')) this.startSection(words);
    else if (this.section === '*vertices') this.readVertex(words);
    else if (this.section === '*matrix') this.readMatrixRow(words);
    else if (this.section.endsWith('list'))
      for (const target of words.slice(1)) this.addEdge(words[0], target.replace(/^-/, ''));
    else if (this.section !== '') this.addEdge(words[0], words[1], words[2]);
  }

  finish(): void {
    const { graph } = this;
    for (let id = 1; id <= this.size; id++) if (!graph.vertexIds.has(`${id}`)) graph.addVertex(`${id}`, new Map());
    graph.edges.fillIn('weight', 1);
  }

  private startSection([keyword, ...rest]: string[]): void {
    const section = keyword.toLowerCase();
    if (section === '*vertices' && this.section === '') {
      [this.size, this.firstModeSize] = [Number(rest[0]), Number(rest[1]) || 0];
      if (!Number.isInteger(this.size) || this.size > MAX_ELEMENTS) {
        throw new Unreadable(
          `*Vertices must be followed by their number, up to the limit of ${countOf(MAX_ELEMENTS, 'vertex', 'vertices')}.`,
        );
      }
      this.section = section;
    } else if (EDGE_SECTIONS.includes(section)) {
      this.section = section;
      this.matrixEntries = 0;
      this.relation = rest[0]?.startsWith(':') ? (rest[1] ?? rest[0].slice(1)).replaceAll('"', '') : undefined;
      this.graph.isDirected = !section.startsWith('*edges');
    } else if (this.section !== '') {
      this.graph.warnings.add(
        `only its first network was read, up to ${excerpt(keyword)} on line ${this.graph.line()}.`,
      );
      this.section = 'other';
    }
  }

  private vertexAt(word: string | undefined): string {
    if (/^\d+$/.test(word ?? '') && Number(word) >= 1 && Number(word) <= this.size) return String(Number(word));
    throw new Unreadable(
      `a vertex number from 1 to ${this.size} should come next, but there is ${word === undefined ? 'none' : excerpt(word)}.`,
    );
  }

  private readVertex([id, label, ...rest]: string[]): void {
    const attributes: Attributes = new Map();
    if (label !== undefined) attributes.set('label', asText(label.replace(/^"(.*)"$/, '$1')));
    for (let i = 0; i < 3 && isNumber(rest[i]); i++)
      attributes.set('xyz'[i], new Numeral(Number(rest[i]).toExponential()));
    this.graph.addVertex(this.vertexAt(id), attributes);
  }

  private readMatrixRow(words: string[]): void {
    const width = this.size - this.firstModeSize;
    for (const word of words) {
      if (!isNumber(word)) throw new Unreadable(`the matrix has ${excerpt(word)}, which is not a number.`);
      const entry = this.matrixEntries++;
      if (Number(word) !== 0)
        this.addEdge(`${Math.floor(entry / width) + 1}`, `${this.firstModeSize + (entry % width) + 1}`, word);
    }
  }

  private addEdge(source: string, target: string | undefined, weight?: string): void {
    const attributes: Attributes = new Map();
    if (isNumber(weight)) attributes.set('weight', numberOf(weight.includes('.') ? weight : String(Number(weight))));
    else if (weight !== undefined && !/^[a-z[]/i.test(weight))
      throw new Unreadable(`the weight ${excerpt(weight)} is not a number.`);
    if (this.relation !== undefined) attributes.set('relation', asText(this.relation));
    this.graph.addEdge(this.vertexAt(source), this.vertexAt(target), attributes, this.graph.isDirected);
  }
}

export async function parsePajek(task: TaskContext, source: Source, graph: GraphDocument): Promise<void> {
  const bytes = await readBytes(task, source, 0, source.size);
  const parser = new PajekParser(graph);
  let line = 1;
  graph.line = () => line;
  for (let position = byteOrderMarkLength(bytes); position < bytes.length; line++) {
    task.checkCancelled();
    const end = endOfLine(bytes, position);
    const words = decodeText(bytes, position, end).match(/"[^"]*"|\S+/g);
    if (words && !words[0].startsWith('%')) parser.readLine(words);
    position = afterLineBreak(bytes, end);
  }
  parser.finish();
}
