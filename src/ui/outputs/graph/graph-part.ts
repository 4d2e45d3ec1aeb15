import type { Expansion, GraphPart, Vertices, VertexValue } from '../../../api/outputs/graph-outputs.ts';
import { formatRoughly } from '../../common/format.ts';

/** What is drawn for all the edges between two vertices. */
export interface Line {
  from: number;
  to: number;
  /** Whether an edge also leads the other way. */
  isMutual: boolean;
}

export function linesOf({ edges: { sources, targets } }: GraphPart): Line[] {
  const lines = new Map<string, Line>();
  sources.forEach((from, i) => {
    const to = targets[i];
    if (from === to || lines.has(`${from} ${to}`)) return;
    const opposite = lines.get(`${to} ${from}`);
    if (opposite) opposite.isMutual = true;
    else lines.set(`${from} ${to}`, { from, to, isMutual: false });
  });
  return [...lines.values()];
}

export interface GrownPart extends GraphPart {
  /** How many of the graph's edges the lines stand for. */
  drawnEdges: number;
  /** Each expansion added the vertices up to index `end`, as neighbours of `center`. */
  expansions: { center: number; end: number }[];
}

/** Existing vertices keep their indices, so a selection stays valid. */
export function joinParts(part: GrownPart, added: Expansion, around: string): GrownPart {
  const { sources, targets } = part.edges;
  const known = new Set(sources.map((from, i) => `${from} ${targets[i]}`));
  const isNew = (_: number, i: number): boolean => !known.has(`${added.edges.sources[i]} ${added.edges.targets[i]}`);
  const ids = part.ids.concat(added.ids);
  const expansion = added.ids.length > 0 ? [{ center: ids.indexOf(around), end: ids.length }] : [];
  const counts = added.counts.filter(
    (count, i) => isNew(count, i) && added.edges.sources[i] !== added.edges.targets[i],
  );
  return {
    ids,
    drawnEdges: counts.reduce((total, count) => total + count, part.drawnEdges),
    expansions: [...part.expansions, ...expansion],
    values: part.values.map((column, i) => column.concat(added.values[i])),
    edges: {
      sources: sources.concat(added.edges.sources.filter(isNew)),
      targets: targets.concat(added.edges.targets.filter(isNew)),
    },
  };
}

export type Direction = 'out' | 'in' | 'both';

/** The drawn neighbours of a vertex, in index order, which is the order of importance. */
export function neighborsOf({ edges: { sources, targets } }: GraphPart, vertex: number): [number, Direction][] {
  const directions = new Map<number, Direction>();
  sources.forEach((from, i) => {
    if ((from === vertex) === (targets[i] === vertex)) return;
    const other = from === vertex ? targets[i] : from;
    directions.set(other, directions.has(other) ? 'both' : from === vertex ? 'out' : 'in');
  });
  return [...directions].sort(([a], [b]) => a - b);
}

/** Integers are not rounded or grouped, since they may be years or ids. */
export function shortText(value: VertexValue): string {
  return typeof value === 'number' && value % 1 ? formatRoughly(value) : String(value);
}

export function preciseText(value: VertexValue): string {
  return String(typeof value === 'number' && value % 1 ? Number(value.toPrecision(7)) : value);
}

/** Falls back to the vertex's id if it has no value in the column. */
export function labelOf({ ids, values }: Vertices, vertex: number, column = 0): string {
  return shortText(values[column][vertex] ?? '') || ids[vertex] || '(no name)';
}
