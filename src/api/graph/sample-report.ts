import { F } from '../dataframe/functions/index.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { Plot } from '../plot/recorder.ts';
import { sessionOf } from '../session/plan-handle.ts';
import type { Graph } from './graph.ts';

/** The structure of one graph. Direction is ignored. */
export interface GraphProfile {
  vertices: number;
  edges: number;
  meanDegree: number;
  maxDegree: number;
  /** How many vertices have each degree, in order of degree. */
  degrees: { degree: number; count: number }[];
  /** The mean clustering coefficient of the vertices. */
  clustering: number;
  components: number;
  /** The share of the vertices that the largest component has. */
  largestComponent: number;
}

const MEASURES: [label: string, name: Exclude<keyof GraphProfile, 'degrees'>][] = [
  ['Vertices', 'vertices'],
  ['Edges', 'edges'],
  ['Mean degree', 'meanDegree'],
  ['Greatest degree', 'maxDegree'],
  ['Mean clustering', 'clustering'],
  ['Components', 'components'],
  ['Share in the largest component', 'largestComponent'],
];

async function profileOf(graph: Graph): Promise<GraphProfile> {
  const [vertices, edges] = [await graph.numVertices(), await graph.numEdges()];
  const degrees = (await graph.degrees
    .groupBy('degree')
    .count()
    .orderBy('degree')
    .collect()) as GraphProfile['degrees'];
  const [{ clustering }] = await graph
    .clusteringCoefficient()
    .vertices.agg(F.avg('clustering').as('clustering'))
    .collect();
  const sizes = graph.connectedComponents().vertices.groupBy('component').count();
  const [{ components, largest }] = await sizes
    .agg(F.count('*').as('components'), F.max('count').as('largest'))
    .collect();
  return {
    vertices,
    edges,
    meanDegree: (2 * edges) / Math.max(1, vertices),
    maxDegree: degrees.at(-1)?.degree ?? 0,
    degrees,
    clustering: Number(clustering),
    components: Number(components),
    largestComponent: Number(largest) / Math.max(1, vertices),
  };
}

/** For each degree that occurs, the share of the vertices that have it or more. */
function tailOf({ degrees, vertices }: GraphProfile): { degree: number; share: number }[] {
  let left = vertices;
  return degrees.map(({ degree, count }) => ({ degree, share: ((left -= count) + count) / vertices }));
}

/** The Kolmogorov-Smirnov statistic. */
function degreeDistance(a: GraphProfile, b: GraphProfile): number {
  const steps = new Map<number, number>();
  for (const { degree, count } of a.degrees) steps.set(degree, count / a.vertices);
  for (const { degree, count } of b.degrees) steps.set(degree, (steps.get(degree) ?? 0) - count / b.vertices);
  let gap = 0;
  return [...steps].sort(([x], [y]) => x - y).reduce((max, [, step]) => Math.max(max, Math.abs((gap += step))), 0);
}

/** A sample's structure beside the full graph's. */
export class SampleReport {
  /** The widest gap between the two cumulative degree distributions: 0 if they are the same, and at most 1. */
  readonly degreeDistance: number;

  constructor(
    readonly sample: GraphProfile,
    readonly full: GraphProfile,
  ) {
    this.degreeDistance = degreeDistance(sample, full);
  }

  [toOutput](): Output {
    // Counts and shares are in one column, so they are formatted here as text.
    const rounded = (figure: number): string =>
      figure.toLocaleString('en', Number.isInteger(figure) ? {} : { maximumSignificantDigits: 3 });
    const rows = [
      ...MEASURES.map(([label, name]) => [label, rounded(this.sample[name]), rounded(this.full[name])]),
      ['Degree distance (0 is alike, 1 is apart)', rounded(this.degreeDistance), '0'],
    ];
    const columns = ['measure', 'sample', 'full'].map((name) => ({ name, type: 'string' }));
    return { kind: 'table', columns, rows, totalRows: rows.length };
  }
}

/** Displays a chart of both degree distributions, and returns the report. */
export async function reportOnSample(sample: Graph, full: Graph): Promise<SampleReport> {
  const report = new SampleReport(await profileOf(sample), await profileOf(full));
  const points = (['sample', 'full'] as const).flatMap((graph) =>
    tailOf(report[graph]).flatMap((point) => (point.degree > 0 ? [{ ...point, graph }] : [])),
  );
  sessionOf(full).display(
    Plot.plot({
      height: 260,
      marginLeft: 56,
      x: { type: 'log', label: 'Degree' },
      y: { type: 'log', label: 'Share of vertices with at least this degree', grid: true, tickFormat: '~%' },
      color: { domain: ['full', 'sample'], legend: true },
      marks: [Plot.line(points, { x: 'degree', y: 'share', stroke: 'graph', curve: 'step-before', tip: true })],
    }),
  );
  return report;
}
