// Sigma draws text a character at a time, which reverses Arabic and Hebrew and breaks accents and emoji. So the labels
// are on a canvas of their own, where the browser shapes them.
import { tokenColor } from '../../common/theme.ts';

const FONT = '11px "Inter Variable", system-ui, sans-serif';
const HEIGHT = 14;
const GAP = 3;
const PLATE_PADDING = 4;
/** The area of the picture for each label, in square pixels, while no vertex is picked out. */
const AREA_PER_LABEL = 8000;
const MIN_LABELS = 20;
/** Placing takes time in proportion to this, in every frame. */
const MAX_CANDIDATES = 600;

/** The corner that the picture's buttons cover. */
const BUTTONS: Box = { left: 0, top: 0, width: 42, height: 156 };

const FIRST_LETTER = /\p{L}/u;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** A vertex's label, and its place on the screen. */
export interface Label {
  text: string;
  x: number;
  y: number;
  radius: number;
  /** On a plate, and drawn whether or not there is room. */
  isProminent: boolean;
}

interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

/** Draws text from `x` rightwards, in the direction of its first letter. */
export function drawText(context: CanvasRenderingContext2D, text: string, x: number, y: number, halo?: string): void {
  context.direction = RIGHT_TO_LEFT.test(FIRST_LETTER.exec(text)?.[0] ?? '') ? 'rtl' : 'ltr';
  context.textAlign = 'left';
  context.textBaseline = 'middle';
  if (halo) {
    Object.assign(context, { strokeStyle: halo, lineWidth: 3, lineJoin: 'round' });
    context.strokeText(text, x, y);
  }
  context.fillText(text, x, y);
}

function intersect(a: Box, b: Box): boolean {
  return a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;
}

/** To the right of the vertex, to its left, above it and below it. */
function placesFor({ x, y, radius, isProminent }: Label, textWidth: number): Box[] {
  const padding = isProminent ? PLATE_PADDING : 0;
  const [width, height, reach] = [textWidth + 2 * padding, HEIGHT + padding, radius + GAP];
  return [
    [x + reach, y - height / 2],
    [x - reach - width, y - height / 2],
    [x - width / 2, y - reach - height],
    [x - width / 2, y + reach],
  ].map(([left, top]) => ({ left, top, width, height }));
}

export class LabelLayer {
  private readonly context: CanvasRenderingContext2D;

  constructor(readonly canvas: HTMLCanvasElement) {
    this.context = canvas.getContext('2d')!;
  }

  /**
   * Draws the labels of the vertices in view, which come most important first, wherever they cover no earlier label or
   * labelled vertex. Unless `fillsPicture`, it stops before the labels bury the graph.
   */
  draw(labels: Iterable<Label>, { width, height }: Pick<Box, 'width' | 'height'>, fillsPicture: boolean): void {
    const { canvas, context } = this;
    [canvas.width, canvas.height] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = FONT;
    const isInside = (box: Box): boolean =>
      box.left >= 0 && box.top >= 0 && box.left + box.width <= width && box.top + box.height <= height;
    const taken = [BUTTONS];
    let room = fillsPicture ? Infinity : Math.max(MIN_LABELS, (width * height) / AREA_PER_LABEL);
    let candidates = 0;
    for (const label of labels) {
      const { x, y, radius, text, isProminent } = label;
      if (x < 0 || y < 0 || x > width || y > height) continue;
      if (room <= 0 || ++candidates > MAX_CANDIDATES) break;
      const places = placesFor(label, context.measureText(text).width);
      const free = places.find((box) => isInside(box) && !taken.some((other) => intersect(box, other)));
      const box = free ?? (isProminent ? (places.find(isInside) ?? { ...places[3], left: 0 }) : undefined);
      if (!box) continue;
      taken.push(
        { ...box, left: box.left - GAP, width: box.width + 2 * GAP },
        { left: x - radius, top: y - radius, width: 2 * radius, height: 2 * radius },
      );
      room--;
      this.paint(label, box);
    }
  }

  private paint({ text, isProminent }: Label, { left, top, width, height }: Box): void {
    const { context } = this;
    const page = tokenColor('--page');
    if (isProminent) {
      Object.assign(context, { fillStyle: page, strokeStyle: tokenColor('--line-strong'), lineWidth: 1 });
      context.beginPath();
      context.roundRect(left, top, width, height, PLATE_PADDING);
      context.fill();
      context.stroke();
    }
    context.fillStyle = tokenColor('--text');
    drawText(context, text, left + (isProminent ? PLATE_PADDING : 0), top + height / 2 + 0.5, `${page}d0`);
  }
}
