import { Maximize, Minus, Plus } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import type { GraphOutput, TableOutput } from '../../../api/output.ts';
import { IconButton } from '../../components/button.tsx';
import { Callout } from '../../components/callout.tsx';
import { useNearViewport } from '../../components/use-layout.ts';
import { countOf, formatCount } from '../../format.ts';
import { useStore } from '../../store.ts';
import { theme } from '../../theme.ts';
import { TableView } from '../table-view.tsx';
import { usePositions } from './layout.ts';
import { Legend } from './legend.tsx';
import { renderGraph, type GraphRenderer } from './renderer.ts';

const FALLBACK_ROWS = 100;

const probe = document.createElement('canvas').getContext('webgl2');
probe?.getExtension('WEBGL_lose_context')?.loseContext();

export default function GraphView({ graph }: { graph: GraphOutput }): ReactNode {
  if (probe) return <Drawing graph={graph} />;
  return (
    <div className="stack">
      <Callout tone="info">Drawing a graph needs WebGL 2, which this browser lacks. Here are its vertices.</Callout>
      <TableView table={vertexTable(graph)} />
    </div>
  );
}

function Drawing({ graph }: { graph: GraphOutput }): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const renderer = useRef<GraphRenderer>(undefined);
  const positions = usePositions(graph);
  const isNear = useNearViewport(container, 200);
  const currentTheme = useStore(theme);
  useEffect(() => {
    if (!isNear || !positions) return undefined;
    renderer.current = renderGraph(container.current!, graph, positions);
    return () => {
      renderer.current?.kill();
      renderer.current = undefined;
    };
  }, [graph, positions, isNear, currentTheme]);

  const extent = describeExtent(graph);
  return (
    <div className="graph-view">
      <div className="graph-stage">
        <div ref={container} className="graph-canvas" role="img" aria-label={`Graph: ${extent}`} />
        {!positions && <p className="muted">Laying out the graph…</p>}
        <div className="graph-controls">
          <IconButton icon={Plus} label="Zoom in" onClick={() => renderer.current?.zoomIn()} />
          <IconButton icon={Minus} label="Zoom out" onClick={() => renderer.current?.zoomOut()} />
          <IconButton icon={Maximize} label="Fit the graph" onClick={() => renderer.current?.fit()} />
        </div>
      </div>
      <p className="output-caption">
        <span>{extent}</span>
        <Legend graph={graph} />
      </p>
    </div>
  );
}

function describeExtent({ ids, edges, totalVertices, totalEdges }: GraphOutput): string {
  const [vertices, links] = [countOf(totalVertices, 'vertex', 'vertices'), countOf(totalEdges, 'edge')];
  if (ids.length === totalVertices && edges.sources.length === totalEdges) return `${vertices} · ${links}`;
  return `Showing ${formatCount(ids.length)} of ${vertices} and ${formatCount(edges.sources.length)} of ${links}`;
}

/** The largest vertices first. */
function vertexTable({ ids, labels, size, color, totalVertices }: GraphOutput): TableOutput {
  const columns = [{ column: 'vertex', values: labels }, size, color].filter((column) => column !== undefined);
  const order = [...ids.keys()].sort((a, b) => (size ? size.values[b] - size.values[a] : 0));
  return {
    kind: 'table',
    columns: columns.map(({ column }) => ({ name: column, type: '' })),
    rows: order.slice(0, FALLBACK_ROWS).map((i) => columns.map(({ values }) => values[i])),
    totalRows: totalVertices,
  };
}
