import { describeMark, sampleFileName } from '../../../engine/sampling/sample-names.ts';
import { download } from '../../common/download.ts';
import { tokenColor } from '../../common/theme.ts';
import type { LegendEntry, LegendKey } from './encodings.ts';

const PADDING = 14;
const LINE_HEIGHT = 30;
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

function drawItem(context: CanvasRenderingContext2D, { colors, width, text, x }: Item, y: number): void {
  const fill = context.createLinearGradient(x, 0, x + width, 0);
  colors.forEach((color, i) => fill.addColorStop(i, color));
  const height = colors.length > 1 ? 8 : width;
  context.fillStyle = fill;
  context.beginPath();
  context.roundRect(x, y - height / 2, width, height, height / 2);
  context.fill();
  context.fillStyle = tokenColor('--text');
  context.fillText(text, x + (width && width + GAP), y);
}

/** Downloads the current picture, with its legend and a line that says how much of the graph is drawn. */
export function exportPng(picture: HTMLCanvasElement, legend: LegendEntry[], extent: string, fraction?: number): void {
  const canvas = document.createElement('canvas');
  const context = canvas.getContext('2d')!;
  const [width, height, scale] = [picture.clientWidth, picture.clientHeight, picture.width / picture.clientWidth];
  const plain = (text: string): LegendKey => ({ colors: [], width: 0, text });
  const rows = [...legend.map(({ role, column, keys }) => [plain(`${role}: ${column}`), ...keys]), [plain(extent)]];
  if (fraction) rows.push([plain(describeMark({ fraction }))]);
  context.font = FONT;
  const items = flow(context, rows, width);

  canvas.width = picture.width;
  canvas.height = scale * (height + (items.at(-1)!.line + 1) * LINE_HEIGHT + GAP);
  context.fillStyle = tokenColor('--page');
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(picture, 0, 0);
  context.scale(scale, scale);
  context.font = FONT;
  context.textBaseline = 'middle';
  for (const item of items) drawItem(context, item, height + (item.line + 0.5) * LINE_HEIGHT);
  canvas.toBlob((png) => download(fraction ? sampleFileName('graph.png', fraction) : 'graph.png', png!));
}
