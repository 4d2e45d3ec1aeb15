// From columns to sizes and colours, and the legend that explains them.
import type { GraphOutput, GraphPart, VertexValue } from '../../../api/outputs/graph-outputs.ts';
import { clip } from '../../../engine/core/common/format.ts';
import { clamp } from '../../common/clamp.ts';
import { countOf, formatRoughly } from '../../common/format.ts';
import { CATEGORY_COLORS } from '../../common/palette.ts';
import { labelOf, shortText } from './graph-part.ts';

const OTHER_COLOR = '#a09a92';
const PLAIN_COLOR = '#e8702a';
const RAMP_ENDS = [
  [0xf5, 0xb0, 0x4c],
  [0xd0, 0x25, 0x45],
];
/** Names of categories. A column that came from a file or a table has only its name to tell by. */
const GROUP_COLUMNS = new Set(['component', 'community', 'partition']);
const MAX_KEY_PIXELS = 16;
const MAX_KEY_CHARS = 28;
const MAX_LABEL_CHARS = 40;

export type Roles = GraphOutput['roles'];

/** A mark and its text. A mark with two colours is a gradient. */
export interface LegendKey {
  colors: string[];
  width: number;
  text: string;
}

export interface LegendEntry {
  role: string;
  column: string;
  keys: LegendKey[];
}

/** How the graph is drawn. Each array but `legend` has an entry per vertex. */
export interface Encoding {
  /** In pixels. */
  radii: number[];
  colors: string[];
  labels: string[];
  /** The label with the vertex's values, for hovering. */
  descriptions: string[];
  legend: LegendEntry[];
}

type Range = [low: number, high: number];

/** Integers past 2^53 come as text. A missing value is NaN. */
export function asNumbers(values: readonly VertexValue[]): number[] {
  return values.map((value) => Number(value ?? NaN));
}

function rangeOf(numbers: readonly number[]): Range {
  const finite = numbers.filter(Number.isFinite);
  return finite.length > 0 ? [Math.min(...finite), Math.max(...finite)] : [0, 0];
}

function shareOf(value: number, [low, high]: Range): number {
  return Number.isFinite(value) && high > low ? (value - low) / (high - low) : 0;
}

function dot(color: string, text: string, width = 8): LegendKey {
  return { colors: [color], width, text: clip(text, MAX_KEY_CHARS) };
}

/** A vertex's area grows with its value. */
function sizeScale(numbers: number[], minRadius: number): [radii: number[], keys: LegendKey[]] {
  const range = rangeOf(numbers);
  const radiusOf = (value: number): number =>
    range[0] < range[1] ? minRadius + (9 + minRadius) * Math.sqrt(shareOf(value, range)) : minRadius * 1.5;
  return [
    numbers.map(radiusOf),
    [...new Set(range)].map((end) => dot(OTHER_COLOR, formatRoughly(end), Math.min(MAX_KEY_PIXELS, 2 * radiusOf(end)))),
  ];
}

function rampColor(share: number): string {
  const [from, to] = RAMP_ENDS;
  return `rgb(${from.map((channel, i) => Math.round(channel + (to[i] - channel) * share)).join(',')})`;
}

function rampScale(numbers: number[]): [colors: string[], keys: LegendKey[]] {
  const range = rangeOf(numbers);
  const keys = [
    { colors: [], width: 0, text: formatRoughly(range[0]) },
    { colors: [rampColor(0), rampColor(1)], width: 56, text: formatRoughly(range[1]) },
  ];
  if (!numbers.every(Number.isFinite)) keys.push(dot(OTHER_COLOR, 'none or endless'));
  return [numbers.map((value) => (Number.isFinite(value) ? rampColor(shareOf(value, range)) : OTHER_COLOR)), keys];
}

/** Only the first `counted` values rank the categories by frequency, so that adding vertices changes no colour. */
function categoryScale(values: VertexValue[], counted: number): [colors: string[], keys: LegendKey[]] {
  const counts = new Map<VertexValue, number>();
  values.forEach((value, v) => counts.set(value, (counts.get(value) ?? 0) + Number(v < counted)));
  const top = [...counts].sort(([, a], [, b]) => b - a).slice(0, CATEGORY_COLORS.length);
  const colorOf = new Map(top.map(([value], i) => [value, CATEGORY_COLORS[i]]));
  const keys = [...colorOf].map(([value, color]) => dot(color, shortText(value)));
  if (counts.size > colorOf.size) keys.push(dot(OTHER_COLOR, countOf(counts.size - colorOf.size, 'other')));
  return [values.map((value) => colorOf.get(value) ?? OTHER_COLOR), keys];
}

function isQuantity({ name, isNumeric, isGroup }: GraphOutput['columns'][0], values: VertexValue[]): boolean {
  if (!isNumeric || isGroup || GROUP_COLUMNS.has(name)) return false;
  return new Set(values).size > CATEGORY_COLORS.length || asNumbers(values).some((value) => Math.abs(value % 1) > 0);
}

export function encode({ columns, ids: first }: GraphOutput, part: GraphPart, { size, color, label }: Roles): Encoding {
  const { ids, values } = part;
  // A crowded graph gets smaller marks.
  const minRadius = clamp(45 / Math.sqrt(ids.length), 1.5, 6);
  const [radii, sizeKeys] = sizeScale(size === undefined ? ids.map(() => 0) : asNumbers(values[size]), minRadius);
  const [colors, colorKeys] =
    color === undefined
      ? [ids.map(() => PLAIN_COLOR), []]
      : isQuantity(columns[color], values[color])
        ? rampScale(asNumbers(values[color]))
        : categoryScale(values[color], first.length);
  const labels = ids.map((_, v) => clip(labelOf(part, v, label), MAX_LABEL_CHARS));
  const encoded = [...new Set([size, color])].filter((column) => column !== undefined);
  const factsOf = (v: number): string[] =>
    encoded.map((column) => `${columns[column].name} ${clip(shortText(values[column][v]), MAX_KEY_CHARS)}`);
  return {
    radii,
    colors,
    labels,
    descriptions: labels.map((text, v) => [text, ...factsOf(v)].join(' · ')),
    legend: [
      ...(size === undefined ? [] : [{ role: 'Size', column: columns[size].name, keys: sizeKeys }]),
      ...(color === undefined ? [] : [{ role: 'Colour', column: columns[color].name, keys: colorKeys }]),
    ],
  };
}
