import { describeMark, sampleFileName } from '../../../engine/sampling/sample-names.ts';
import { download } from '../../common/download.ts';
import { tokenColor } from '../../common/theme.ts';
import type { LegendEntry, LegendKey } from './encodings.ts';
import { drawText } from './labels.ts';

const PADDING = 14;
const LINE_HEIGHT = 22;
const GAP = 6;
const FONT = '12px "Inter Variable", sans-serif';

type Item = LegendKey & { x: number; line: number };

/** Positions the legend's keys. Each row starts a new line, and wraps. */
function flow(context: CanvasRenderingContext2D, rows: LegendKey[][], width: number): Item[] {
  let line = -1;
  return rows.flatMap((row) => {
    let x = Infinity;
    return row.map((key) => {
      const room = (key.width && key.width + GAP) + context.measureText(key.text).width;
      if (x + room > width - PADDING) [x, line] = [PADDING, line + 1];
      const item = { ...key, x, line };
      x += room + 2 * GAP;
      return item;
    });
  });
}

/** Breaks a sentence into lines that fit. */
function wrap(context: CanvasRenderingContext2D, text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const fits = lines.length > 0 && context.measureText(`${lines.at(-1)} ${word}`).width <= width - 2 * PADDING;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines;
}

function drawItem(context: CanvasRenderingContext2D, { colors, width, text, x }: Item, y: number): void {
  const fill = context.createLinearGradient(x, 0, x + width, 0);
  colors.forEach((color, i) => fill.addColorStop(i, color));
  const height = colors.length > 1 ? 8 : width;
  context.fillStyle = fill;
  context.beginPath();
  context.roundRect(x, y - height / 2, width, height, height / 2);
  context.fill();
  context.fillStyle = tokenColor('--text');
  drawText(context, text, x + (width && width + GAP), y);
}

/** Downloads the current picture, with its legend and the captions, which say how much of the graph is drawn. */
export function exportPng(
  layers: HTMLCanvasElement[],
  legend: LegendEntry[],
  captions: string[],
  fraction?: number,
): void {
  const [picture] = layers;
  const canvas = document.createElement('canvas');
  const context = canvas.getContext('2d')!;
  const [width, height, scale] = [picture.clientWidth, picture.clientHeight, picture.width / picture.clientWidth];
  const plain = (text: string): LegendKey => ({ colors: [], width: 0, text });
  context.font = FONT;
  const sentences = [...captions, fraction ? describeMark({ fraction }) : ''].filter(Boolean);
  const rows = [
    ...legend.map(({ role, column, keys }) => [plain(`${role}: ${column}`), ...keys]),
    ...sentences.flatMap((sentence) => wrap(context, sentence, width)).map((line) => [plain(line)]),
  ];
  const items = flow(context, rows, width);

  canvas.width = picture.width;
  canvas.height = scale * (height + (items.at(-1)!.line + 1) * LINE_HEIGHT + GAP);
  context.fillStyle = tokenColor('--page');
  context.fillRect(0, 0, canvas.width, canvas.height);
  for (const layer of layers) context.drawImage(layer, 0, 0, picture.width, picture.height);
  context.scale(scale, scale);
  context.font = FONT;
  for (const item of items) drawItem(context, item, height + (item.line + 0.5) * LINE_HEIGHT);
  canvas.toBlob((png) => download(fraction ? sampleFileName('graph.png', fraction) : 'graph.png', png!));
}
