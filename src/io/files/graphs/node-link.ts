import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { byteOrderMarkLength } from '../input/bytes.ts';
import { Unreadable } from '../input/errors.ts';
import { NODE_LINK_WRAPPERS } from '../input/graph-openings.ts';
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
  const adjacency: Json[] = [];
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
    const stated = attributes.get('undirected') === true ? false : attributes.get('directed');
    const isDirected = typeof stated === 'boolean' ? stated : undefined;
    if (isDirected !== undefined) attributes.delete('directed');
    for (const reserved of ['key', 'undirected']) attributes.delete(reserved);
    const flat = flatten(attributes);
    hasNumericEnds &&= typeof flat.get('source') !== 'string';
    const [src, dst] = [takeEnd(flat, ['source', 'from', 'src']), takeEnd(flat, ['target', 'to', 'dst'])];
    graph.addEdge(src, dst, flat, isDirected);
  }

  /** Cytoscape may list nodes and edges together. */
  function readElement(element: Json): void {
    const data = element instanceof Map ? element.get('data') : undefined;
    (data instanceof Map && data.has('source') && data.has('target') ? readEdge : readNode)(element);
  }

  /** NetworkX's `adjacency_data` lists each node's neighbours, and so an undirected edge at both its ends. */
  function readAdjacency(): void {
    const [ids] = graph.vertices.ids;
    if (adjacency.length !== ids.length) throw new Unreadable('its adjacency must have one list for each node.');
    const done = new Set<string>();
    adjacency.forEach((neighbours, i) => {
      for (const neighbour of [neighbours].flat()) {
        if (!(neighbour instanceof Map)) throw new Unreadable('a neighbour in its adjacency must be an object.');
        const target = takeId(neighbour, 'id');
        neighbour.delete('key');
        if (graph.isDirected || !done.has(target!)) graph.addEdge(ids[i], target, neighbour);
      }
      done.add(ids[i]);
    });
  }

  const readers = new Map([
    ['nodes', readNode],
    ['vertices', readNode],
    ['links', readEdge],
    ['edges', readEdge],
    ['elements', readElement],
    ['adjacency', (neighbours: Json): void => void adjacency.push(neighbours)],
  ]);

  function readMembers(depth: number): void {
    if (depth > MAX_NESTING_DEPTH) throw new Unreadable(TOO_DEEP);
    parser.eachMember((name) => {
      const read = readers.get(name);
      if (read && parser.peek() === OPEN_ARRAY) {
        return parser.eachElement(() => {
          task.checkCancelled();
          read(parser.value(depth + 2));
        });
      }
      // JSON Graph Format keeps the nodes by their ids.
      if (name === 'nodes' && parser.peek() === OPEN_OBJECT) {
        return parser.eachMember((id) => {
          const node = parser.value(depth + 2);
          readNode(new Map([...(node instanceof Map ? node : []), ['id', id]]));
        });
      }
      if (NODE_LINK_WRAPPERS.includes(name) && parser.peek() === OPEN_OBJECT) return readMembers(depth + 1);
      const value = parser.value(depth + 1);
      if (name === 'directed') graph.isDirected = value === true;
      if (name === 'options' && value instanceof Map && value.has('type'))
        graph.isDirected = value.get('type') !== 'undirected';
    });
  }

  readMembers(0);
  parser.expectEnd();
  if (adjacency.length > 0 && graph.edges.count === 0) readAdjacency();
  if (graph.vertices.count + graph.edges.count === 0)
    throw new Unreadable('it has no nodes and no links at its top level.');
  resolveEnds(graph, names, hasNumericEnds);
}
