import { useMemo, useState, type ReactNode } from 'react';
import type { GraphOutput } from '../../../api/outputs/graph-outputs.ts';
import type { TableOutput } from '../../../api/outputs/output.ts';
import { formatCount } from '../../common/format.ts';
import { Callout } from '../../components/callout.tsx';
import { Dialog } from '../../components/dialog.tsx';
import { TableView } from '../table/table-view.tsx';
import { Explorer } from './explorer.tsx';
import { useExploration } from './use-exploration.ts';
import './graph.css';

const probe = document.createElement('canvas').getContext('webgl2');
probe?.getExtension('WEBGL_lose_context')?.loseContext();

export default function GraphView({ graph }: { graph: GraphOutput }): ReactNode {
  // A new output gets a new key, which resets the exploration.
  const [current, setCurrent] = useState({ graph, key: 0 });
  if (graph !== current.graph) setCurrent({ graph, key: current.key + 1 });
  return probe ? <Drawing key={current.key} graph={current.graph} /> : <VertexTable graph={graph} />;
}

function Drawing({ graph }: { graph: GraphOutput }): ReactNode {
  const exploration = useExploration(graph);
  const [isEnlarged, setIsEnlarged] = useState(false);
  return (
    <>
      <Explorer exploration={exploration} onEnlarge={() => setIsEnlarged(true)} />
      {isEnlarged && (
        <Dialog title="Graph" onClose={() => setIsEnlarged(false)}>
          <Explorer exploration={exploration} />
        </Dialog>
      )}
    </>
  );
}

function VertexTable({ graph }: { graph: GraphOutput }): ReactNode {
  const { ids, columns, values, totalVertices } = graph;
  const table = useMemo(
    (): TableOutput => ({
      kind: 'table',
      columns: columns.map(({ name }) => ({ name, type: '' })),
      rows: ids.map((_, v) => values.map((column) => column[v])),
      totalRows: ids.length,
    }),
    [ids, columns, values],
  );
  const which = ids.length < totalVertices ? `${formatCount(ids.length)} of its ${formatCount(totalVertices)}` : 'its';
  return (
    <div className="stack">
      <Callout tone="info">
        Drawing a graph needs WebGL 2, which this browser lacks or has turned off. Here are {which} vertices.
      </Callout>
      <TableView table={table} />
    </div>
  );
}
