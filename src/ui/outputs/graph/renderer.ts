import { UndirectedGraph } from 'graphology';
import Sigma from 'sigma';
import { extremityArrow } from 'sigma/rendering';
import { tokenColor } from '../../common/theme.ts';
import type { Encoding } from './encodings.ts';
import { linesOf, type Line } from './graph-part.ts';
import { LabelLayer, type Label } from './labels.ts';
import { extentOf, type PlacedPart, type Point } from './layout.ts';

/** With more edges than this, arrowheads bury the vertices that they point at. */
const MAX_ARROWS = 300;
const PAN_PIXELS = 60;
const NUDGE_PIXELS = 15;
const MARGIN = 50;
const MIN_CAMERA_RATIO = 0.12;

interface Vertex {
  x: number;
  y: number;
  size: number;
  color: string;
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
  const { radii, colors } = encoding;
  for (let v = radii.length - 1; v >= 0; v--) {
    graph.mergeNode(v, { x: positions.x[v], y: positions.y[v], size: radii[v], color: colors[v] });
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
  private readonly labels: LabelLayer;
  /** The vertices, largest first. */
  private bySize: string[] = [];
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
    this.sigma = createSigma(container, this.graph, hasArrows);
    this.labels = new LabelLayer(this.sigma.createCanvas('labels', { style: { pointerEvents: 'none' } }));
    this.rankVertices();
    const hover = (vertex: string | undefined): void => {
      this.hovered = vertex;
      this.highlight();
    };
    // Sigma counts the end of a drag as a click, so a drag right after a click would be a double click.
    let isDrag = false;
    this.sigma
      .on('afterRender', () => this.drawLabels())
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
    this.drawLabels();
  }

  /** A scene must contain all the vertices of the previous one. */
  show(scene: Scene, selected: number | undefined): void {
    const hasGrown = scene.part.ids.length > this.graph.order;
    if (scene !== this.scene) {
      fillVertices(this.graph, scene);
      if (scene.part.edges !== this.scene.part.edges) fillEdges(this.graph, scene);
      this.scene = scene;
      this.rankVertices();
    }
    const key = this.graph.hasNode(selected) ? String(selected) : undefined;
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

  /** The picture's layers, lowest first. Read them at once: WebGL keeps its picture only until the current task ends. */
  drawNow(): HTMLCanvasElement[] {
    return [this.sigma.refresh().getStageCanvas(), this.labels.canvas];
  }

  kill(): void {
    this.resizes.disconnect();
    this.sigma.kill();
  }

  /** Fixes the bounding box, or the whole picture would shift when a vertex is moved past its edge. */
  private freezeBounds(): void {
    this.sigma.setCustomBBox(this.sigma.getCustomBBox() ?? this.sigma.getBBox());
  }

  private rankVertices(): void {
    const { radii } = this.scene.encoding;
    this.bySize = [...radii.keys()].sort((a, b) => radii[b] - radii[a]).map(String);
  }

  private drawLabels(): void {
    this.labels.draw(this.wantedLabels(), this.sigma.getDimensions(), this.highlighted !== undefined);
  }

  /** Most important first. While a vertex is picked out, only it and its neighbours are named. */
  private *wantedLabels(): Generator<Label> {
    const { graph, sigma, hovered, selected, highlighted } = this;
    const { labels, descriptions } = this.scene.encoding;
    const labelOf = (vertex: string, isProminent: boolean): Label => {
      const attributes = graph.getNodeAttributes(vertex);
      const text = (vertex === hovered ? descriptions : labels)[Number(vertex)];
      return { ...sigma.graphToViewport(attributes), radius: sigma.scaleSize(attributes.size), text, isProminent };
    };
    const prominent = new Set([hovered, selected].filter((vertex) => vertex !== undefined));
    for (const vertex of prominent) yield labelOf(vertex, true);
    for (const vertex of this.bySize) {
      const isNamed = highlighted === undefined || graph.areNeighbors(highlighted, vertex);
      if (isNamed && !prominent.has(vertex)) yield labelOf(vertex, false);
    }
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
    this.sigma.scheduleRender();
  }

  /** Moves the camera so that a vertex and its neighbours fill the area beside the details panel. */
  private frame(vertex: string): void {
    const { width, height } = this.sigma.getDimensions();
    const points = [vertex, ...this.graph.neighbors(vertex)].map((v) =>
      this.sigma.graphToViewport(this.graph.getNodeAttributes(v)),
    );
    const [across, down] = (['x', 'y'] as const).map((axis) => extentOf(points.map((point) => point[axis])));
    const covered = Number.parseFloat(getComputedStyle(this.sigma.getContainer()).getPropertyValue('--details-width'));
    const room = Math.max(MARGIN, width - covered - (covered > 0 ? 3 : 2) * MARGIN);
    const camera = this.sigma.getCamera();
    const scale = Math.max(across.span / room, down.span / (height - 2 * MARGIN), MIN_CAMERA_RATIO / camera.ratio);
    const center = this.sigma.viewportToFramedGraph({ x: across.middle + (scale * covered) / 2, y: down.middle });
    void camera.animate({ ...center, ratio: camera.ratio * scale }, { duration: 400 });
  }
}

/** Draws in the present theme's colours. While some vertices are highlighted, the others fade. */
function createSigma(container: HTMLElement, graph: DrawnGraph, hasArrows: boolean): Sigma<Vertex, Line> {
  const [muted, line, accent] = (['--text-muted', '--line-strong', '--accent'] as const).map(tokenColor);
  const edgeOpacity = Math.max(graph.size > 20_000 ? 0.04 : 0.1, Math.min(0.5, 7 / Math.sqrt(graph.size)));
  return new Sigma(graph, container, {
    primitives: hasArrows ? { edges: { extremities: [extremityArrow({ lengthRatio: 9, widthRatio: 7 })] } } : undefined,
    settings: {
      itemSizesReference: 'screen',
      gestureTarget: 'shared',
      enableCameraRotation: false,
      enableNodeDrag: true,
      allowInvalidContainer: true,
      renderLabels: false,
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
          opacity: 0.9,
          cursor: 'pointer',
          depth: 'nodes',
        },
        {
          when: (_, state, { hasHighlighted }) => hasHighlighted && !state.isHighlighted,
          then: { color: line, opacity: 0.5 },
        },
        { whenState: 'isHighlighted', then: { depth: 'topNodes', opacity: 1 } },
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
