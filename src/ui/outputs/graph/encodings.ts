import type { GraphOutput } from '../../../api/output.ts';
import { CATEGORY_COLORS } from '../../palette.ts';

export const OTHER_COLOR = '#a09a92';
const PLAIN_COLOR = '#e8702a';
const RAMP_ENDS = [
  [0xf5, 0xb0, 0x4c],
  [0xd0, 0x25, 0x45],
];
/** Columns whose numbers name groups, and have no order. */
const GROUP_COLUMNS = new Set(['component', 'community', 'partition']);

/** With more edges than this, arrowheads bury the vertices that they point at. */
const MOST_ARROWS = 300;

/** What is drawn for all the edges between two vertices. */
export interface Line {
  from: number;
  to: number;
  /** Whether an edge also leads the other way. */
  isMutual: boolean;
}

export function hasArrows({ directed, edges }: GraphOutput): boolean {
  return directed && edges.sources.length <= MOST_ARROWS;
}

export function linesOf({ edges: { sources, targets } }: GraphOutput): Line[] {
  const lines = new Map<string, Line>();
  sources.forEach((from, i) => {
    const to = targets[i];
    if (from === to || lines.has(`${from} ${to}`)) return;
    const opposite = lines.get(`${to} ${from}`);
    if (opposite) opposite.isMutual = true;
    else lines.set(`${from} ${to}`, { from, to, isMutual: false });
  });
  return [...lines.values()];
}

export type ColorLegend =
  | { kind: 'ramp'; range: [number, number]; colors: [string, string] }
  | { kind: 'categories'; shown: { name: string; color: string }[]; others: number };

export function rangeOf(values: readonly unknown[]): [number, number] {
  const finite = values.filter((value): value is number => Number.isFinite(value));
  if (finite.length === 0) return [0, 0];
  return [finite.reduce((a, b) => Math.min(a, b)), finite.reduce((a, b) => Math.max(a, b))];
}

function shareOf(value: unknown, [low, high]: [number, number]): number {
  return Number.isFinite(value) && high > low ? ((value as number) - low) / (high - low) : 0;
}

/** Radii in pixels. Area follows the value, and a crowded graph gets smaller marks. */
export function vertexRadii({ ids, size }: GraphOutput): number[] {
  const least = Math.max(1.5, Math.min(6, 45 / Math.sqrt(ids.length)));
  const range = rangeOf(size?.values ?? []);
  if (!size || range[0] === range[1]) return ids.map(() => least * 1.5);
  return size.values.map((value) => least + (9 + least) * Math.sqrt(shareOf(value, range)));
}

export function vertexColors({ ids, color }: GraphOutput): { colors: string[]; legend?: ColorLegend } {
  if (!color) return { colors: ids.map(() => PLAIN_COLOR) };
  const { column, values } = color;
  const counts = new Map<string | number | null, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);

  const isQuantity =
    !GROUP_COLUMNS.has(column) &&
    values.every((value) => typeof value !== 'string') &&
    (counts.size > CATEGORY_COLORS.length || values.some((value) => Number.isFinite(value) && Number(value) % 1 !== 0));
  if (isQuantity) {
    const range = rangeOf(values);
    return {
      colors: values.map((value) => (Number.isFinite(value) ? rampColor(shareOf(value, range)) : OTHER_COLOR)),
      legend: { kind: 'ramp', range, colors: [rampColor(0), rampColor(1)] },
    };
  }
  const commonest = [...counts].sort(([, a], [, b]) => b - a).slice(0, CATEGORY_COLORS.length);
  const colorOf = new Map(commonest.map(([value], i) => [value, CATEGORY_COLORS[i]]));
  const shown = [...colorOf].map(([value, swatch]) => ({ name: String(value), color: swatch }));
  return {
    colors: values.map((value) => colorOf.get(value) ?? OTHER_COLOR),
    legend: { kind: 'categories', shown, others: counts.size - shown.length },
  };
}

function rampColor(share: number): string {
  const [from, to] = RAMP_ENDS;
  return `rgb(${from.map((channel, i) => Math.round(channel + (to[i] - channel) * share)).join(',')})`;
}
