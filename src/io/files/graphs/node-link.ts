import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { byteOrderMarkLength } from '../input/bytes.ts';
import { Unreadable } from '../input/errors.ts';
import { MAX_NESTING_DEPTH } from '../input/limits.ts';
import { readBytes, type Source } from '../input/source.ts';
import { JsonParser, OPEN_ARRAY, OPEN_OBJECT, TOO_DEEP, type Json } from '../json/parser.ts';
import { takeId, type Attributes, type GraphDocument } from './document.ts';

/** graphology keeps attributes under `attributes`, and Cytoscape keeps everything under `data`. */
function flatten(element: Map<string, Json>): Attributes {
  const inner = ['attributes', 'data'].find((name) => element.get(name) instanceof Map);
  if (!inner) return element;
  const nested = element.get(inner) as Attributes;
  element.delete(inner);
  return new Map([...element, ...nested]);
}

/** After a layout, D3 writes an edge's ends as whole nodes. */
function takeEnd(attributes: Attributes, names: string[]): string | undefined {
  const name = names.find((candidate) => attributes.has(candidate)) ?? names[0];
  const end = attributes.get(name);
  if (end instanceof Map) attributes.set(name, end.get('id') ?? end.get('index') ?? null);
  return takeId(attributes, name);
}

/** Ends that are no vertex's id may be positions in the list of nodes, as in D3, or the nodes' names. */
function resolveEnds(
  { vertices, edges, vertexIds }: GraphDocument,
  names: (string | undefined)[],
  hasNumericEnds: boolean,
): void {
  const [ids] = vertices.ids;
  const holdsForAll = (test: (end: string) => boolean): boolean => edges.ids.every((ends) => ends.every(test));
  if (holdsForAll((end) => vertexIds.has(end))) return;
  const byName = new Map(names.map((name, i) => [name, ids[i]]));
  const isByPosition =
    hasNumericEnds && !ids.some((id) => /^\d+$/.test(id)) && holdsForAll((end) => Number(end) in ids);
  if (!isByPosition && !holdsForAll((end) => byName.has(end))) return;
  for (const ends of edges.ids)
    ends.forEach((end, i) => (ends[i] = isByPosition ? ids[Number(end)] : byName.get(end)!));
}

/** The JSON of D3, NetworkX, graphology and Cytoscape. It is undirected unless it says otherwise. */
export async function parseNodeLink(task: TaskContext, source: Source, graph: GraphDocument): Promise<void> {
  const bytes = await readBytes(task, source, 0, source.size);
  const parser = new JsonParser(bytes, byteOrderMarkLength(bytes));
  const names: (string | undefined)[] = [];
  let hasNumericEnds = true;
  graph.line = () => parser.lines + 1;

  function readNode(node: Json): void {
    const idName = node instanceof Map && node.has('key') && !node.has('id') ? 'key' : 'id';
    const attributes = node instanceof Map ? node : new Map([['id', node]]);
    const ownId = takeId(attributes, idName);
    const flat = flatten(attributes);
    names.push(takeId(new Map([['name', flat.get('name') ?? null]]), 'name'));
    graph.addVertex(ownId ?? takeId(flat, 'id') ?? `${graph.vertices.count}`, flat);
  }

  function readEdge(edge: Json): void {
    if (!Array.isArray(edge) && !(edge instanceof Map)) throw new Unreadable('an edge must be an object or a pair.');
    const attributes = Array.isArray(edge)
      ? new Map(edge.slice(0, 3).map((part, i) => [['source', 'target', 'weight'][i], part]))
      : edge;
    const isUndirected = attributes.get('undirected') === true;
    for (const reserved of ['key', 'undirected']) attributes.delete(reserved);
    const flat = flatten(attributes);
    hasNumericEnds &&= typeof flat.get('source') !== 'string';
    const [src, dst] = [takeEnd(flat, ['source', 'from', 'src']), takeEnd(flat, ['target', 'to', 'dst'])];
    graph.addEdge(src, dst, flat, isUndirected ? false : undefined);
  }

  function readMembers(depth: number): void {
    if (depth > MAX_NESTING_DEPTH) throw new Unreadable(TOO_DEEP);
    parser.eachMember((name) => {
      const read = name === 'nodes' ? readNode : name === 'links' || name === 'edges' ? readEdge : undefined;
      if (read && parser.peek() === OPEN_ARRAY) {
        return parser.eachElement(() => {
          task.checkCancelled();
          read(parser.value(depth + 2));
        });
      }
      if (['elements', 'graph', 'data'].includes(name) && parser.peek() === OPEN_OBJECT) return readMembers(depth + 1);
      const value = parser.value(depth + 1);
      if (name === 'directed') graph.isDirected = value === true;
      if (name === 'options' && value instanceof Map && value.has('type'))
        graph.isDirected = value.get('type') !== 'undirected';
    });
  }

  readMembers(0);
  parser.expectEnd();
  if (graph.vertices.count + graph.edges.count === 0)
    throw new Unreadable('it has no nodes and no links at its top level.');
  resolveEnds(graph, names, hasNumericEnds);
}
