import { Graph, layout, type EdgeLabel, type GraphLabel, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { StageGroup } from '../../../engine/core/events/records.ts';

const NODE = { width: 172, height: 42 };
const SHUFFLE_LABEL = { width: 96, height: 12 };

export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

interface Dependency {
  from: number;
  to: number;
  shuffleBytes?: number;
}

export interface StageLayout {
  width: number;
  height: number;
  /** The box of each stage group, by its id. */
  nodes: Map<number, Box>;
  /** The box around the stages that a procedure repeats, by the procedure's id. */
  loops: Map<number, Box>;
  edges: (Dependency & { points: Point[]; label: Point })[];
}

/** The edges between stage groups. Those implied by a longer path are left out, unless they are shuffles. */
export function dependenciesOf(groups: StageGroup[]): Dependency[] {
  const ancestors = new Map<number, Set<number>>();
  return groups.flatMap(({ id, inputs }) => {
    const known = inputs.filter(({ group }) => ancestors.has(group));
    const implied = new Set(known.flatMap(({ group }) => [...ancestors.get(group)!]));
    ancestors.set(id, new Set([...implied, ...known.map(({ group }) => group)]));
    return known
      .filter(({ group, shuffleBytes }) => shuffleBytes !== undefined || !implied.has(group))
      .map(({ group, shuffleBytes }) => ({ from: group, to: id, shuffleBytes }));
  });
}

/** The id of the procedure that repeats the group, if any. */
export function loopOf({ procedure, work }: StageGroup): number | undefined {
  return work.stages > 1 ? procedure?.id : undefined;
}

/** Lays out the stage graph from top to bottom. */
export function layOutStages(groups: StageGroup[]): StageLayout {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>({ compound: true });
  graph.setGraph({ nodesep: 14, edgesep: 10, ranksep: 22, marginx: 4, marginy: 4 });
  const loops = new Set(groups.flatMap((group) => loopOf(group) ?? []));
  for (const loop of loops) graph.setNode(`loop ${loop}`, { width: 0, height: 0 });
  for (const group of groups) {
    graph.setNode(`${group.id}`, { ...NODE });
    if (loopOf(group) !== undefined) graph.setParent(`${group.id}`, `loop ${loopOf(group)}`);
  }
  const dependencies = dependenciesOf(groups);
  for (const { from, to, shuffleBytes } of dependencies) {
    graph.setEdge(`${from}`, `${to}`, shuffleBytes === undefined ? {} : { ...SHUFFLE_LABEL, labelpos: 'c' });
  }
  layout(graph);

  const boxOf = (name: string): Box => {
    const { x = 0, y = 0, width, height } = graph.node(name);
    return { left: x - width / 2, top: y - height / 2, width, height };
  };
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    nodes: new Map(groups.map(({ id }) => [id, boxOf(`${id}`)])),
    loops: new Map([...loops].map((loop) => [loop, boxOf(`loop ${loop}`)])),
    edges: dependencies.map((dependency) => {
      const { points = [], x = 0, y = 0 } = graph.edge(`${dependency.from}`, `${dependency.to}`);
      return { ...dependency, points, label: { x, y } };
    }),
  };
}
