import { useMemo, useState, type ReactNode } from 'react';
import { compareCuts, describeCut, describeSketch } from '../../../../api/graph/views/captions.ts';
import type { PartitionsOutput } from '../../../../api/outputs/graph-outputs.ts';
import { countOf } from '../../../common/format.ts';
import { CATEGORY_COLORS } from '../../../common/palette.ts';
import { Button } from '../../../components/button.tsx';
import { TableHead } from '../../../components/table-head.tsx';
import { layOutSketch } from './sketch-layout.ts';
import { Edge, Picture, translate, VertexLabel } from './sketch.tsx';
import { useFocus, VertexRows } from './vertex-rows.tsx';

const CUTS = ['Vertex cut', 'Edge cut'] as const;
const EXPLANATIONS = {
  'Vertex cut': 'Each edge is in one partition. A vertex has a mirror in every partition of its ring.',
  'Edge cut': 'Each vertex would be in one partition. A dashed edge joins two, and both would store it.',
};

function colorOf(partition: number): string {
  return CATEGORY_COLORS[partition] ?? `hsl(${40 + ((partition * 107) % 280)} 45% ${45 + (partition % 3) * 10}%)`;
}

export default function PartitionsView({ cut }: { cut: PartitionsOutput }): ReactNode {
  const { labels, placements, edges, stats } = cut;
  const layout = useMemo(() => layOutSketch(cut), [cut]);
  const [shown, setShown] = useState<(typeof CUTS)[number]>('Vertex cut');
  const [vertex, partition] = [useFocus<number>(), useFocus<number>()];
  const isVertexCut = shown === 'Vertex cut';

  const placesOf = (v: number): number[] => (isVertexCut ? placements[v].mirrors : [placements[v].home]);
  const holdersOf = (edge: (typeof edges)[0]): number[] =>
    isVertexCut ? [edge.partition] : [...new Set([edge.from, edge.to].flatMap(placesOf))];
  const isPicked = (places: number[]): boolean => partition.current === undefined || places.includes(partition.current);
  const touches = ({ from, to }: (typeof edges)[0], v = vertex.current): boolean =>
    v === undefined || from === v || to === v;
  const isNear = (v: number): boolean =>
    (vertex.current ?? v) === v || edges.some((edge) => touches(edge) && touches(edge, v));

  return (
    <div className="graph-view teaching-view">
      <div className="teaching-bar">
        <div className="segments" role="group" aria-label="Kind of cut">
          {CUTS.map((name) => (
            <Button key={name} variant="quiet" aria-pressed={name === shown} onClick={() => setShown(name)}>
              {name}
            </Button>
          ))}
        </div>
        <p role="status">{EXPLANATIONS[shown]}</p>
      </div>
      <div className="teaching-body">
        <div>
          <Picture label={`${shown}: ${describeSketch(cut)}`}>
            {edges.map((edge, i) => {
              const holders = holdersOf(edge);
              return (
                <Edge
                  key={i}
                  {...{ sketch: cut, layout, from: edge.from, to: edge.to }}
                  color={holders.length > 1 ? undefined : colorOf(holders[0])}
                  data-cut={holders.length > 1}
                  data-faded={!isPicked(holders) || !touches(edge)}
                >
                  <title>{`${labels[edge.from]} to ${labels[edge.to]}: partition ${holders.join(' and ')}`}</title>
                </Edge>
              );
            })}
            {layout.points.map((point, v) => (
              <g
                key={v}
                transform={translate(point)}
                data-faded={!isPicked(placesOf(v)) || !isNear(v)}
                {...vertex.on(v)}
              >
                <title>{`${labels[v]}: in ${countOf(placesOf(v).length, 'partition')}`}</title>
                <circle className="sketch-vertex" r={layout.radius} />
                <Ring radius={layout.radius} partitions={placesOf(v)} />
                <VertexLabel
                  text={labels[v]}
                  radius={layout.radius}
                  isWanted={!layout.isCrowded || (vertex.current !== undefined && isNear(v))}
                />
              </g>
            ))}
          </Picture>
          <div className="partition-keys" role="group" aria-label="Partitions">
            {(isVertexCut ? stats : stats.edgeCut).edgesPerPartition.map((count, p) => (
              <Button key={p} variant="quiet" aria-pressed={partition.pressed === p} {...partition.on(p)}>
                <Chip partition={p} /> {countOf(count, 'edge')}
              </Button>
            ))}
          </div>
        </div>
        <div className="teaching-side">
          <VertexRows
            caption={isVertexCut ? 'Routing table' : 'Where each vertex would be'}
            headings={isVertexCut ? ['Master', 'Mirrors'] : ['Partition']}
            labels={labels}
            focus={vertex}
            cellsOf={(v) => (
              <>
                {isVertexCut && <td title="The partition of the vertices that owns it">{placements[v].master}</td>}
                <td className="chips">
                  {placesOf(v).map((p) => (
                    <Chip key={p} partition={p} />
                  ))}
                </td>
              </>
            )}
          />
          <Costs cut={cut} />
        </div>
      </div>
      <p className="output-caption">
        <span>
          {describeSketch(cut)}
          {labels.length < cut.totalVertices && ', the best connected. Mirrors and costs are those of the whole graph'}
        </span>
        <span>{describeCut(cut)}</span>
      </p>
    </div>
  );
}

function Ring({ radius, partitions }: { radius: number; partitions: number[] }): ReactNode {
  const gap = partitions.length > 1 ? Math.min(0.2, 0.02 * partitions.length) : 0;
  return partitions.map((partition, i) => (
    <circle
      key={partition}
      className="sketch-mirror"
      r={radius - 1}
      stroke={colorOf(partition)}
      strokeWidth={2 + radius / 6}
      pathLength={partitions.length}
      strokeDasharray={`${1 - gap} ${partitions.length}`}
      strokeDashoffset={-i - gap / 2}
    />
  ));
}

function Chip({ partition }: { partition: number }): ReactNode {
  return (
    <span className="partition-chip" style={{ borderColor: colorOf(partition) }}>
      <span className="visually-hidden"> partition </span>
      {partition}
    </span>
  );
}

function Costs({ cut }: { cut: PartitionsOutput }): ReactNode {
  return (
    <table className="cut-costs" aria-label="What each cut costs">
      <TableHead headings={['Cost', ...CUTS]} />
      <tbody>
        {compareCuts(cut).map(([measure, ...values]) => (
          <tr key={measure}>
            <th scope="row">{measure}</th>
            {values.map((value, i) => (
              <td key={i}>{value}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
