import {
  compareCuts,
  describeCut,
  describeEnding,
  describeSketch,
  describeSuperstep,
} from '../api/graph/views/captions.ts';
import type { PartitionsOutput, PregelOutput } from '../api/outputs/graph-outputs.ts';
import type { SummaryOutput, TableOutput } from '../api/outputs/output.ts';

type Part = SummaryOutput | TableOutput;

function heading(title: string): Part {
  return { kind: 'summary', title, facts: [] };
}

function table(names: string[], rows: unknown[][]): Part {
  return { kind: 'table', columns: names.map((name) => ({ name, type: '' })), rows, totalRows: rows.length };
}

function describePartitions(cut: PartitionsOutput): Part[] {
  const { labels, placements, edges, directed } = cut;
  const edgesIn = (p: number): string =>
    edges
      .filter(({ partition }) => partition === p)
      .map(({ from, to }) => `${labels[from]}${directed ? '→' : '–'}${labels[to]}`)
      .join(' ');
  return [
    heading(`Vertex cut by ${describeCut(cut)}. ${describeSketch(cut)}`),
    table(
      ['partition', 'edges', 'mirrors', 'edges shown'],
      cut.stats.edgesPerPartition.map((count, p) => [p, count, cut.stats.mirrorsPerPartition[p], edgesIn(p)]),
    ),
    table(
      ['vertex', 'master', 'mirrors'],
      placements.map(({ master, mirrors }, v) => [labels[v], master, mirrors.join(' ')]),
    ),
    table(['', 'vertex cut', 'edge cut'], compareCuts(cut)),
  ];
}

/** Each superstep lists the vertices that took part in it. */
function describePregel(run: PregelOutput): Part[] {
  const { labels, columns } = run;
  const steps = run.supersteps.flatMap(({ received, values, sent }, number) => {
    const rows = labels.flatMap((label, v) => {
      const got = received.find(({ to }) => to === v)?.text;
      const messages = sent.filter(({ from }) => from === v).map(({ to, text }) => `${text} to ${labels[to]}`);
      if (got === undefined && messages.length === 0) return [];
      return [[label, got ?? '', ...values.map((column) => column[v]), messages.join(', ')]];
    });
    return [
      heading(`Superstep ${number}: ${describeSuperstep(run, number)}`),
      table(['vertex', 'got', ...columns, 'sent'], rows),
    ];
  });
  return [heading(`Pregel on ${describeSketch(run)}`), ...steps, heading(describeEnding(run))];
}

/** A teaching view as headings and tables, which a terminal can show. */
export function describeTeachingView(view: PartitionsOutput | PregelOutput): Part[] {
  return view.kind === 'partitions' ? describePartitions(view) : describePregel(view);
}
