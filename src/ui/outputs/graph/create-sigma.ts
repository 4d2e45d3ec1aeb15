import type { UndirectedGraph } from 'graphology';
import Sigma from 'sigma';
import { extremityArrow } from 'sigma/rendering';
import { tokenColor } from '../../common/theme.ts';
import type { Line } from './graph-part.ts';

export interface Vertex {
  x: number;
  y: number;
  size: number;
  color: string;
  label: string;
  description: string;
  isSelected?: boolean;
}

export type DrawnGraph = UndirectedGraph<Vertex, Line>;

/** Draws in the present theme's colours. While some vertices are highlighted, the others fade. */
export function createSigma(
  container: HTMLElement,
  graph: DrawnGraph,
  hasArrows: boolean,
  namesAllHighlighted: () => boolean,
): Sigma<Vertex, Line> {
  const [page, text, muted, line, accent] = (
    ['--page', '--text', '--text-muted', '--line-strong', '--accent'] as const
  ).map(tokenColor);
  const edgeOpacity = Math.max(graph.size > 20_000 ? 0.04 : 0.1, Math.min(0.5, 7 / Math.sqrt(graph.size)));
  return new Sigma(graph, container, {
    primitives: hasArrows ? { edges: { extremities: [extremityArrow({ lengthRatio: 9, widthRatio: 7 })] } } : undefined,
    settings: {
      itemSizesReference: 'screen',
      gestureTarget: 'shared',
      enableCameraRotation: false,
      enableNodeDrag: true,
      allowInvalidContainer: true,
      labelGridCellSize: 60,
      minEdgeThickness: 0.6,
      stagePadding: 32,
      nodePickingPadding: 3,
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
          cursor: 'pointer',
          depth: 'nodes',
        },
        {
          when: (_, state, { hasHighlighted }) => hasHighlighted && !state.isHighlighted,
          then: { color: line, opacity: 0.5, labelVisibility: 'hidden' },
        },
        { whenState: 'isHighlighted', then: { depth: 'topNodes', opacity: 1 } },
        {
          when: (_, { isHighlighted }) => isHighlighted && namesAllHighlighted(),
          then: { labelVisibility: 'visible' },
        },
        { whenState: 'isHovered', then: { label: { attribute: 'description' } } },
        {
          when: ({ isSelected }, { isHovered }) => isHovered || isSelected === true,
          then: {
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
        hasArrows ? { size: 1.8, head: 'arrow', tail: ({ isMutual }) => (isMutual ? 'arrow' : 'none') } : {},
        { when: (_, state, { hasHighlighted }) => hasHighlighted && !state.isHighlighted, then: { opacity: 0.03 } },
        { whenState: 'isHighlighted', then: { color: accent, opacity: 0.7 } },
        hasArrows ? {} : { whenState: 'isHighlighted', then: { size: 1.2 } },
      ],
    },
  });
}
