import { UndirectedGraph } from 'graphology';
import Sigma from 'sigma';
import { extremityArrow } from 'sigma/rendering';
import { tokenColor } from '../../common/theme.ts';
import type { Encoding } from './encodings.ts';
import { linesOf, type Line } from './graph-part.ts';
import { extentOf, type PlacedPart, type Point } from './layout.ts';

/** Only about this many of the largest vertices are labelled, until zooming makes the others as large. */
const INITIAL_LABELS = 40;
/** With more edges than this, arrowheads bury the vertices that they point at. */
const MAX_ARROWS = 300;
const MAX_NAMED_NEIGHBORS = 25;
const PAN_PIXELS = 60;
const NUDGE_PIXELS = 15;
/** The width that the details panel covers at the right, in pixels. */
const DETAILS_WIDTH = 260;
const MARGIN = 50;
const MIN_CAMERA_RATIO = 0.12;

interface Vertex {
  x: number;
  y: number;
  size: number;
  color: string;
  label: string;
  description: string;
  isSelected?: boolean;
}

type DrawnGraph = UndirectedGraph<Vertex, Line>;

export interface Scene {
  part: PlacedPart;
  encoding: Encoding;
  directed: boolean;
}

interface VertexEvents {
  /** `vertex` is undefined for a click on the background. */
  onSelect(vertex: number | undefined): void;
  onExpand(vertex: number): void;
  onMove(vertex: number, to: Point): void;
}

/** Vertices are keyed by index, since ids are arbitrary text. The most important are added last, to lie on top. */
function fillVertices(graph: DrawnGraph, { part: { positions }, encoding }: Scene): void {
  const { labels, radii, colors, descriptions } = encoding;
  for (let v = labels.length - 1; v >= 0; v--) {
    const style = { size: radii[v], color: colors[v], label: labels[v], description: descriptions[v] };
    graph.mergeNode(v, { x: positions.x[v], y: positions.y[v], ...style });
  }
}

function fillEdges(graph: DrawnGraph, { part }: Scene): void {
  for (const line of linesOf(part)) {
    const known = graph.edge(line.from, line.to);
    if (known === undefined) graph.addEdge(line.from, line.to, line);
    else if (line.isMutual && !graph.getEdgeAttribute(known, 'isMutual'))
      graph.setEdgeAttribute(known, 'isMutual', true);
  }
}

/** Draws a graph with sigma. It holds a WebGL context until it is killed, and a page can have only a few of those. */
export class GraphRenderer {
  private readonly graph: DrawnGraph = new UndirectedGraph();
  private readonly sigma: Sigma<Vertex, Line>;
  private readonly resizes: ResizeObserver;
  private hovered: string | undefined;
  private selected: string | undefined;
  private highlighted: string | undefined;

  constructor(
    container: HTMLElement,
    private scene: Scene,
    events: VertexEvents,
  ) {
    fillVertices(this.graph, scene);
    fillEdges(this.graph, scene);
    const hasArrows = scene.directed && scene.part.edges.sources.length <= MAX_ARROWS;
    this.sigma = createSigma(
      container,
      this.graph,
      hasArrows,
      () => this.highlighted !== undefined && this.graph.degree(this.highlighted) <= MAX_NAMED_NEIGHBORS,
    );
    this.labelTheLargest();
    const hover = (vertex: string | undefined): void => {
      this.hovered = vertex;
      this.highlight();
    };
    // Sigma counts the end of a drag as a click, so a drag right after a click would be a double click.
    let isDrag = false;
    this.sigma
      .on('enterNode', ({ node }) => hover(node))
      .on('leaveNode', () => hover(undefined))
      .on('clickNode', ({ node }) => events.onSelect(Number(node)))
      .on('clickStage', () => events.onSelect(undefined))
      .on('downNode', () => (isDrag = false))
      .on('nodeDragStart', () => {
        isDrag = true;
        this.freezeBounds();
      })
      .on('nodeDragEnd', ({ node }) => events.onMove(Number(node), this.graph.getNodeAttributes(node)))
      .on('doubleClickNode', (event) => {
        event.preventSigmaDefault();
        if (!isDrag) events.onExpand(Number(event.node));
      });
    this.resizes = new ResizeObserver(() => this.sigma.resize().scheduleRender());
    this.resizes.observe(container);
  }

  /** A scene must contain all the vertices of the previous one. */
  show(scene: Scene, selected: number | undefined): void {
    const hasGrown = scene.part.ids.length > this.graph.order;
    if (scene !== this.scene) {
      fillVertices(this.graph, scene);
      if (scene.part.edges !== this.scene.part.edges) fillEdges(this.graph, scene);
      this.scene = scene;
      this.labelTheLargest();
    }
    const key = this.graph.hasNode(selected) ? String(selected) : undefined;
    if (key !== this.selected) {
      if (this.selected !== undefined) this.graph.setNodeAttribute(this.selected, 'isSelected', false);
      if (key !== undefined) this.graph.setNodeAttribute(key, 'isSelected', true);
    }
    if (hasGrown) this.sigma.refresh();
    // The camera does not move for a vertex that was just clicked, since a double click may follow.
    if (key !== undefined && (hasGrown || (key !== this.selected && key !== this.hovered))) this.frame(key);
    this.selected = key;
    this.highlight();
  }

  zoomIn(): void {
    void this.sigma.getCamera().zoomIn();
  }

  zoomOut(): void {
    void this.sigma.getCamera().zoomOut();
  }

  fit(): void {
    void this.sigma.setCustomBBox(null).refresh().getCamera().reset();
  }

  /** Pans by a number of steps to the right and down. */
  pan(right: number, down: number): void {
    const { width, height } = this.sigma.getDimensions();
    const center = { x: width / 2 + right * PAN_PIXELS, y: height / 2 + down * PAN_PIXELS };
    this.sigma.getCamera().setState(this.sigma.viewportToFramedGraph(center));
  }

  /** The position of a vertex after moving it a number of steps to the right and down. */
  nudged(vertex: number, right: number, down: number): Point {
    this.freezeBounds();
    const { x, y } = this.sigma.graphToViewport(this.graph.getNodeAttributes(vertex));
    return this.sigma.viewportToGraph({ x: x + right * NUDGE_PIXELS, y: y + down * NUDGE_PIXELS });
  }

  /** Read the canvas at once: WebGL keeps the picture only until the current task ends. */
  drawNow(): HTMLCanvasElement {
    return this.sigma.refresh().getStageCanvas();
  }

  kill(): void {
    this.resizes.disconnect();
    this.sigma.kill();
  }

  /** Fixes the bounding box, or the whole picture would shift when a vertex is moved past its edge. */
  private freezeBounds(): void {
    this.sigma.setCustomBBox(this.sigma.getCustomBBox() ?? this.sigma.getBBox());
  }

  private labelTheLargest(): void {
    const sizes = this.scene.encoding.radii.toSorted((a, b) => a - b);
    this.sigma.setSetting('labelRenderedSizeThreshold', sizes.at(-INITIAL_LABELS) ?? 0);
  }

  private highlight(): void {
    const mark = (vertex: string | undefined, isHighlighted: boolean): void => {
      if (vertex === undefined) return;
      this.sigma.setNodesState([vertex, ...this.graph.neighbors(vertex)], { isHighlighted });
      this.sigma.setEdgesState(this.graph.edges(vertex), { isHighlighted });
    };
    mark(this.highlighted, false);
    this.highlighted = this.hovered ?? this.selected;
    mark(this.highlighted, true);
  }

  /** Moves the camera so that a vertex and its neighbours fill the area beside the details panel. */
  private frame(vertex: string): void {
    const { width, height } = this.sigma.getDimensions();
    const points = [vertex, ...this.graph.neighbors(vertex)].map((v) =>
      this.sigma.graphToViewport(this.graph.getNodeAttributes(v)),
    );
    const [across, down] = (['x', 'y'] as const).map((axis) => extentOf(points.map((point) => point[axis])));
    const room = Math.max(MARGIN, width - DETAILS_WIDTH - 3 * MARGIN);
    const camera = this.sigma.getCamera();
    const scale = Math.max(across.span / room, down.span / (height - 2 * MARGIN), MIN_CAMERA_RATIO / camera.ratio);
    const center = this.sigma.viewportToFramedGraph({ x: across.middle + (scale * DETAILS_WIDTH) / 2, y: down.middle });
    void camera.animate({ ...center, ratio: camera.ratio * scale }, { duration: 400 });
  }
}

/** Draws in the present theme's colours. While some vertices are highlighted, the others fade. */
function createSigma(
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
