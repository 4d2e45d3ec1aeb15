import { UndirectedGraph } from 'graphology';
import Sigma from 'sigma';
import { extremityArrow } from 'sigma/rendering';
import type { GraphOutput } from '../../../api/output.ts';
import { formatRoughly } from '../../format.ts';
import { tokenColor } from '../../theme.ts';
import { hasArrows, linesOf, vertexColors, vertexRadii, type Line } from './encodings.ts';
import type { Positions } from './layout.ts';

/** Only about this many of the largest vertices are labelled, until zooming makes the others as large. */
const LABELS_AT_FIRST = 40;

export interface GraphRenderer {
  zoomIn(): void;
  zoomOut(): void;
  fit(): void;
  kill(): void;
}

interface Vertex {
  x: number;
  y: number;
  size: number;
  color: string;
  label: string;
  /** The label with the vertex's values, for hovering. */
  description: string;
}

/** Vertices are keyed by position, since ids are the user's text. */
function toGraphology(output: GraphOutput, { x, y }: Positions): UndirectedGraph<Vertex, Line> {
  const graph = new UndirectedGraph<Vertex, Line>();
  const [radii, { colors }] = [vertexRadii(output), vertexColors(output)];
  const columns = new Map([output.size, output.color].flatMap((by) => (by ? [[by.column, by.values] as const] : [])));
  output.labels.forEach((label, i) => {
    const facts = [...columns].map(
      ([name, { [i]: value }]) => `${name} ${typeof value === 'number' && value % 1 ? formatRoughly(value) : value}`,
    );
    const description = [label, ...facts].join(' · ');
    graph.addNode(i, { x: x[i], y: y[i], size: radii[i], color: colors[i], label, description });
  });
  for (const line of linesOf(output)) graph.addEdge(line.from, line.to, line);
  return graph;
}

/** Draws with the present theme's colours. It holds a WebGL context, of which a page has few, until it is killed. */
export function renderGraph(container: HTMLElement, output: GraphOutput, positions: Positions): GraphRenderer {
  const graph = toGraphology(output, positions);
  const [page, text, muted, line, accent] = (
    ['--page', '--text', '--text-muted', '--line-strong', '--accent'] as const
  ).map(tokenColor);
  const sizes = graph.mapNodes((_, { size }) => size).sort((a, b) => a - b);
  const arrows = hasArrows(output);
  const edgeOpacity = Math.max(0.1, Math.min(0.5, 7 / Math.sqrt(graph.size)));

  const sigma = new Sigma(graph, container, {
    primitives: arrows ? { edges: { extremities: [extremityArrow({ lengthRatio: 9, widthRatio: 7 })] } } : undefined,
    settings: {
      itemSizesReference: 'screen',
      gestureTarget: 'shared',
      enableCameraRotation: false,
      allowInvalidContainer: true,
      labelRenderedSizeThreshold: sizes.at(-LABELS_AT_FIRST) ?? 0,
      labelGridCellSize: 60,
      minEdgeThickness: 0.6,
      stagePadding: 32,
    },
    styles: {
      nodes: [
        {
          x: { attribute: 'x' },
          y: { attribute: 'y' },
          size: { attribute: 'size' },
          color: { attribute: 'color' },
          label: { attribute: 'label' },
          labelColor: text,
          labelSize: 11,
          labelDepth: 'topNodes',
          labelBackgroundColor: `${page}b0`,
          labelBackgroundPadding: 1,
          labelFont: 'Inter Variable, sans-serif',
          opacity: 0.9,
          depth: 'nodes',
        },
        {
          when: (_, state, { hasHighlighted }) => hasHighlighted && !state.isHighlighted,
          then: { color: line, opacity: 0.5, labelVisibility: 'hidden' },
        },
        { whenState: 'isHighlighted', then: { depth: 'topNodes' } },
        {
          whenState: 'isHovered',
          then: {
            label: { attribute: 'description' },
            labelVisibility: 'visible',
            labelBackgroundColor: page,
            backdropVisibility: 'visible',
            backdropColor: page,
            backdropBorderColor: line,
            backdropBorderWidth: 1,
            backdropShadowBlur: 0,
            backdropPadding: 5,
            zIndex: 1,
          },
        },
      ],
      edges: [
        { size: 0.6, color: muted, opacity: edgeOpacity },
        arrows ? { size: 1.8, head: 'arrow', tail: ({ isMutual }) => (isMutual ? 'arrow' : 'none') } : {},
        { when: (_, state, { hasHighlighted }) => hasHighlighted && !state.isHighlighted, then: { opacity: 0.03 } },
        { whenState: 'isHighlighted', then: { color: accent, opacity: 0.6 } },
      ],
    },
  });

  const highlight = (vertex: string, isHighlighted: boolean): void => {
    sigma.setNodesState([vertex, ...graph.neighbors(vertex)], { isHighlighted });
    sigma.setEdgesState(graph.edges(vertex), { isHighlighted });
  };
  sigma.on('enterNode', ({ node }) => highlight(node, true));
  sigma.on('leaveNode', ({ node }) => highlight(node, false));

  const camera = sigma.getCamera();
  return {
    zoomIn: () => void camera.zoomIn(),
    zoomOut: () => void camera.zoomOut(),
    fit: () => void camera.reset(),
    kill: () => sigma.kill(),
  };
}
