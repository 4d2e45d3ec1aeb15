// Chooses a plot for a table from its first rows, and writes the cell that draws it.
import type { TableOutput, TableSource } from '../../../api/outputs/output.ts';
import { holdsDecimals } from '../../../engine/sql/browse/shown-types.ts';
import type { Language } from '../../../notebook/cell.ts';
import { formatCount } from '../../common/format.ts';
import { literal } from '../../common/literal.ts';
import { CATEGORY_COLORS } from '../../common/palette.ts';
import { DATA, inPython } from './chart-in-python.ts';

const MAX_BARS = 20;
/** Up to this many rows are a result to be read by name, and more are observations to be compared. */
const MAX_NAMED_ROWS = 50;
const MAX_POINTS = 10_000;
/** A little under what a mark takes, since a sample's size varies. */
const MAX_AGGREGATED_ROWS = 190_000;

const LEGEND = 'color: { legend: true }';

const ID_NAME = /(^|[\s_])(id|ID|Id)$|[a-z](Id|ID)$|^(user|item|src|dst|component|community|partition)$/;
const SEQUENCE_NAME = /^(year|quarter|month|week|day|hour|minute|step|superstep|iteration|epoch|round|batch)$/i;
const EPOCH_NAME = /^(timestamp|ts)$/i;

type Role = 'time' | 'sequence' | 'measure' | 'id' | 'category';

interface Column {
  name: string;
  role: Role | undefined;
  values: unknown[];
}

interface Data extends TableSource {
  language: Language;
  totalRows: number;
  /** Whether the columns' `values` are those of every row, before any filter. */
  isWhole: boolean;
}

function roleOf(name: string, values: unknown[]): Role | undefined {
  const present = values.filter((value) => value != null);
  if (present.length === 0) return undefined;
  if (present.every((value) => value instanceof Date)) return 'time';
  if (present.some((value) => typeof value === 'object')) return undefined;
  if (ID_NAME.test(name)) return 'id';
  if (!present.every((value) => typeof value === 'number' || typeof value === 'bigint')) return 'category';
  if (EPOCH_NAME.test(name)) return undefined;
  return SEQUENCE_NAME.test(name) ? 'sequence' : 'measure';
}

function countDistinct(...columns: Column[]): number {
  const keyOf = (value: unknown): string => String(value instanceof Date ? value.getTime() : value);
  return new Set(columns[0].values.map((_, row) => columns.map(({ values }) => keyOf(values[row])).join('\0'))).size;
}

function isKey(...columns: Column[]): boolean {
  return countDistinct(...columns) === columns[0].values.length;
}

/** A column's name as the DataFrame API takes it, which reads a dot as a struct's field. */
function reference(name: string): string {
  return literal(/^[\p{L}_][\p{L}\d_]*$/u.test(name) ? name : `\`${name.replaceAll('`', '``')}\``);
}

/** Writes a mark, given the code of its data. */
type Mark = (data: string) => string;

function markOf(name: string, options: string): Mark {
  return (data) => `Plot.${name}(\n  ${data},\n  ${options},\n)`;
}

function cell(data: string, mark: Mark, options: string[]): string {
  return `${mark(data)}.plot({ ${options.join(', ')} })`;
}

/** A cell whose mark gets every row or, beyond `maxRows`, a sample that the chart declares. */
function sampledCell(
  { code, isFrame, language, totalRows }: Data,
  maxRows: number,
  mark: Mark,
  options: string[],
): string {
  if (totalRows <= maxRows) return cell(code, mark, options);
  const stride = Math.ceil(totalRows / maxRows);
  const [ofFrame, ofArray] =
    language === 'python'
      ? [`.sample(1 / ${stride}, seed=1)`, `[::${stride}]`]
      : [`.sample(1 / ${stride}, { seed: 1 })`, `.filter((_, i) => i % ${stride} === 0)`];
  return cell(code + (isFrame ? ofFrame : ofArray), mark, [
    `subtitle: 'A sample of 1 in ${formatCount(stride)} rows'`,
    ...options,
  ]);
}

function lineChart(data: Data, x: Column, y: Column, series: Column | undefined): string {
  const channels = `x: ${literal(x.name)}, y: ${literal(y.name)}${series ? `, stroke: ${literal(series.name)}` : ''}`;
  const options = [...(x.role === 'sequence' ? ["x: { tickFormat: '~f' }"] : []), ...(series ? [LEGEND] : [])];
  if (data.isWhole && isKey(x, ...(series ? [series] : []))) {
    const mark = markOf('lineY', `{ ${channels}, sort: ${literal(x.name)}, tip: true }`);
    return cell(data.code, mark, [...options, 'y: { grid: true }']);
  }
  const transform = x.role === 'time' ? 'binX' : 'groupX';
  const mark = markOf('lineY', `Plot.${transform}({ y: 'mean' }, { ${channels}, tip: true })`);
  const axis = `y: { grid: true, label: ${literal(`Mean of ${y.name}`)} }`;
  return sampledCell(data, MAX_AGGREGATED_ROWS, mark, [...options, axis]);
}

/** Bars of a measure, of its mean where a name has several rows, or of the number of rows. */
function barChart(data: Data, names: Column, measure: Column | undefined): string {
  const y = literal(names.name);
  const mayBeCut = !data.isWhole || countDistinct(names) > MAX_BARS;
  const subtitle = mayBeCut ? [`subtitle: 'The highest, up to ${MAX_BARS}'`] : [];
  const options = [...subtitle, "y: { type: 'band', label: null }"];
  const sort = `sort: { y: '-x'${mayBeCut ? `, limit: ${MAX_BARS}` : ''} }`;
  const bars = (x: string): Mark => markOf('barX', `{ x: ${literal(x)}, y: ${y}, ${sort}, tip: true }`);
  if (measure && data.isWhole && isKey(names))
    return cell(data.code, bars(measure.name), [...options, 'x: { grid: true }']);
  if (measure && isKey(names) && (data.isFrame || data.totalRows <= MAX_AGGREGATED_ROWS)) {
    // A name may come again beyond the first rows, and its bars must not then be stacked.
    const highest = `Plot.groupY({ x: 'max' }, { x: ${literal(measure.name)}, y: ${y}, ${sort}, tip: true })`;
    const top = data.isFrame ? `.orderBy(F.desc(${reference(measure.name)})).limit(${MAX_BARS})` : '';
    return cell(data.code + top, markOf('barX', highest), [
      ...options,
      `x: { grid: true, label: ${literal(measure.name)} }`,
    ]);
  }
  const label = measure ? `Mean of ${measure.name}` : `Rows by ${names.name}`;
  if (data.isFrame) {
    const aggregate = `${measure ? `F.avg(${reference(measure.name)})` : "F.count('*')"}.alias(${literal(label)})`;
    const steps = [`groupBy(${reference(names.name)})`, `agg(${aggregate})`, `orderBy(F.desc(${reference(label)}))`];
    const grouped = [data.code, ...steps, `limit(${MAX_BARS})`].join('\n    .');
    return cell(grouped, bars(label), [...options, 'x: { grid: true }']);
  }
  const [reducer, x] = measure ? ['mean', `x: ${literal(measure.name)}, `] : ['count', ''];
  const mark = markOf('barX', `Plot.groupY({ x: '${reducer}' }, { ${x}y: ${y}, ${sort}, tip: true })`);
  const kept = data.totalRows > MAX_AGGREGATED_ROWS ? options.slice(subtitle.length) : options;
  return sampledCell(data, MAX_AGGREGATED_ROWS, mark, [...kept, `x: { grid: true, label: ${literal(label)} }`]);
}

function scatterPlot(data: Data, x: Column, y: Column, series: Column | undefined): string {
  const stroke = series ? `, stroke: ${literal(series.name)}` : '';
  const mark = markOf('dot', `{ x: ${literal(x.name)}, y: ${literal(y.name)}${stroke}, tip: true }`);
  return sampledCell(data, MAX_POINTS, mark, ['grid: true', ...(series ? [LEGEND] : [])]);
}

function histogram(data: Data, x: Column): string {
  const mark = markOf('rectY', `Plot.binX({ y: 'count' }, { x: ${literal(x.name)}, tip: true })`);
  return sampledCell(data, MAX_AGGREGATED_ROWS, mark, ["y: { grid: true, label: 'Rows' }"]);
}

/** How the user has arranged the table. */
interface Arrangement {
  /** A sorted column is the one to show. */
  sortedColumn?: number;
  /** As it was typed, with the number of rows that pass it. */
  filter?: { text: string; rowCount: number };
}

/** The source of a cell that plots the rows that the table shows, if anything in them can be plotted. */
export function chartCell(
  table: TableOutput,
  arrangement: Arrangement = {},
  language: Language = 'code',
): string | undefined {
  const { source } = table;
  if (!source) return undefined;
  if (language === 'code') return chartOf(table, source, arrangement, language);
  const chart = chartOf(table, { ...source, code: DATA }, arrangement, language);
  return chart && inPython(chart, source.code);
}

function chartOf(
  table: TableOutput,
  source: TableSource,
  { sortedColumn, filter }: Arrangement,
  language: Language,
): string | undefined {
  const { rows } = table;
  const totalRows = filter?.rowCount ?? table.totalRows;
  if (totalRows === 0) return undefined;
  const code = filter ? `filterRows(${source.code}, ${literal(filter.text)})` : source.code;
  const data = { ...source, code, language, totalRows, isWhole: rows.length === table.totalRows };
  const columns = table.columns.map(({ name, type }, i): Column => {
    const values = rows.map((row) => (holdsDecimals({ type }) && row[i] !== null ? Number(row[i]) : row[i]));
    const isAmbiguous = table.columns.some((other, j) => j !== i && other.name === name);
    return { name, values, role: isAmbiguous ? undefined : roleOf(name, values) };
  });
  const having = (...roles: Role[]): Column[] =>
    roles.flatMap((wanted) => columns.filter(({ role }) => role === wanted));
  const measures = having('measure');
  const sorted = measures.find((column) => column === columns[sortedColumn ?? -1]);
  // Aggregates and computed columns come last.
  const measure = sorted ?? measures.at(-1);
  const [progress] = having('time', 'sequence').filter((column) => countDistinct(column) > 1);
  const labels = having('category', 'id');
  const names = having('category').find((column) => isKey(column)) ?? labels.at(0);
  const series = having('category').find((column) => {
    const count = countDistinct(column);
    return count > 1 && count <= Math.min(CATEGORY_COLORS.length, rows.length / 2);
  });

  if (!measure) {
    const counted = labels.find((column) => !isKey(column));
    const spread = having('time', 'sequence', 'id').find(({ values }) =>
      values.every((value) => typeof value !== 'string'),
    );
    return counted ? barChart(data, counted, undefined) : spread && histogram(data, spread);
  }
  const isRanking = names?.role === 'category' && isKey(names) && totalRows <= MAX_NAMED_ROWS;
  if (progress && (!isRanking || isKey(progress))) return lineChart(data, progress, measure, series);
  if (names && (totalRows <= MAX_NAMED_ROWS || sorted)) return barChart(data, names, measure);
  const [longitude, latitude] = [/^(lon|lng|long|longitude)$/i, /^(lat|latitude)$/i].map((pattern) =>
    measures.find(({ name }) => pattern.test(name)),
  );
  if (longitude && latitude) return scatterPlot(data, longitude, latitude, series);
  const other = measures.findLast((column) => column !== measure);
  if (other) return scatterPlot(data, other, measure, series);
  return names?.role === 'category' ? barChart(data, names, measure) : histogram(data, measure);
}
