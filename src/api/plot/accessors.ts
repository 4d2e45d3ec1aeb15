import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { checkArgument } from '../../engine/core/common/options.ts';
import { ownerOf } from '../guard/guard.ts';
import type { PlotCall } from '../outputs/output.ts';
import { checkRowCount } from './frames.ts';
import { AGGREGATES, CHANNELS, FIELD_CHANNELS, GROUPING_CHANNELS, MARKS, TRANSFORMS } from './names.ts';

type Options = Record<string, unknown>;
type Accessor = (row: unknown, index: number, rows: unknown[]) => unknown;

/** The rows that a mark's accessors read. */
interface Source {
  rows: unknown[];
  /** Under an aggregate, the only channels that still read these rows. */
  ungrouped?: Set<string>;
}

function isOptions(value: unknown): value is Options {
  return Object.prototype.toString.call(value) === '[object Object]' && !(Symbol.iterator in (value as object));
}

function isCall(value: unknown): value is PlotCall & Options {
  return isOptions(value) && '$plotCall' in value;
}

function mapValues(options: Options, change: (value: unknown, name: string) => unknown): Options {
  return Object.fromEntries(Object.entries(options).map(([name, value]) => [name, change(value, name)]));
}

/** The call as plain data: frames are replaced by their rows, and accessors by their values for those rows. */
export function toPlainCall(call: PlotCall, rowsOfFrames: Map<unknown, unknown[]>): PlotCall {
  return new Evaluation(rowsOfFrames).constant(call, 'marks') as PlotCall;
}

class Evaluation {
  /** Plot facets a mark only if its data is the facet's own array, so each source must map to one array. */
  constructor(private readonly rowsOfData: Map<unknown, unknown[]>) {}

  /** Converts a value that has no rows to evaluate functions on. A function in it is an error. */
  constant(value: unknown, name: string): unknown {
    if (typeof value === 'function') throw unsupportedFunction(name);
    if (value instanceof Promise) throw missingAwait();
    if (Array.isArray(value)) return value.map((item) => this.constant(item, name));
    if (isCall(value)) return { $plotCall: value.$plotCall, args: this.argumentsOf(value) };
    if (!isOptions(value)) return value;
    if (ownerOf(value) === 'Column') {
      throw new KindlingError(`Plot cannot take a column for ${name}. Add it with withColumn, and give its name.`);
    }
    if (name === 'facet' && 'data' in value) {
      const { data, ...channels } = value;
      const rows = this.rowsOf(data);
      return { data: rows, ...this.options(channels, rows && { rows }) };
    }
    return mapValues(value, (part, key) => this.constant(part, key));
  }

  private argumentsOf({ $plotCall: name, args }: PlotCall): unknown[] {
    const [data, options] = args;
    const rows = MARKS.has(name) ? this.rowsOf(data) : undefined;
    if (!rows) return args.map((argument) => this.constant(argument, name));
    const plainData = isOptions(data) && 'features' in data ? data : rows;
    if (options === undefined) return [plainData];
    checkArgument(`The options of Plot.${name}`, options, { expected: 'an object', accepts: isOptions });
    return [plainData, this.options(options as Options, { rows })];
  }

  private rowsOf(data: unknown): unknown[] | undefined {
    if (data instanceof Promise) throw missingAwait();
    let rows = this.rowsOfData.get(data);
    const iterable = isOptions(data) ? data.features : data;
    if (!rows && typeof iterable === 'object' && iterable !== null && Symbol.iterator in iterable) {
      this.rowsOfData.set(data, (rows = Array.from(iterable as Iterable<unknown>)));
    }
    if (rows) checkRowCount(rows);
    return rows;
  }

  private options(options: Options, source: Source | undefined): Options {
    if (!isCall(options)) return mapValues(options, (value, name) => this.option(value, name, source));
    // Properties next to the call come from spreading its result into an object with other options.
    const { $plotCall, args: _args, ...beside } = options;
    const outer = source && hasAggregate(options) ? { ...source, ungrouped: new Set<string>() } : source;
    return { $plotCall, args: this.transformArguments(options, source), ...this.options(beside, outer) };
  }

  private transformArguments({ $plotCall: name, args }: PlotCall, source: Source | undefined): unknown[] {
    if (!TRANSFORMS.has(name)) return args.map((argument) => this.constant(argument, name));
    const hasOutputs = AGGREGATES.has(name) || name === 'map' || name === 'select';
    const optionsAt = hasOutputs || name === 'filter' || name === 'sort' ? 1 : args.length - 1;
    const inner = args[optionsAt];
    const outputs = isOptions(args[0]) ? Object.keys(args[0]) : [];
    return args.map((argument, i) => {
      if (i === optionsAt && isOptions(argument)) {
        const ungrouped = AGGREGATES.has(name) ? new Set([...GROUPING_CHANNELS, ...outputs]) : source?.ungrouped;
        return this.options(argument, source && { rows: source.rows, ungrouped });
      }
      const readsRows = (name === 'filter' || name === 'sort') && !hasAggregate(inner);
      return readsRows ? this.option(argument, name, source) : this.constant(argument, `${name}'s reducers`);
    });
  }

  private option(value: unknown, name: string, source: Source | undefined): unknown {
    if (!source || (source.ungrouped && !source.ungrouped.has(name))) return this.constant(value, name);
    if (name === 'channels' && isOptions(value)) {
      return mapValues(value, (channel, label) => this.channel(channel, label, source.rows));
    }
    if (typeof value === 'string' && FIELD_CHANNELS.has(name)) checkField(value, name, source.rows);
    return CHANNELS.has(name) ? this.channel(value, name, source.rows) : this.constant(value, name);
  }

  private channel(value: unknown, name: string, rows: unknown[]): unknown {
    if (typeof value === 'function') {
      return name === 'sort' && value.length === 2 ? ranks(rows, value as Comparator) : rows.map(value as Accessor);
    }
    if (!isOptions(value) || typeof value.value !== 'function') return this.constant(value, name);
    return mapValues(value, (part, key) => (key === 'value' ? rows.map(part as Accessor) : this.constant(part, key)));
  }
}

function hasAggregate(options: unknown): boolean {
  return isCall(options) && (AGGREGATES.has(options.$plotCall) || hasAggregate(options.args.at(-1)));
}

type Comparator = (a: unknown, b: unknown) => number;

/** Each row's place in the comparator's order, which sorts the rows as the comparator would. */
function ranks(rows: unknown[], compare: Comparator): number[] {
  const places = Array.from(rows, () => 0);
  [...rows.keys()].sort((a, b) => compare(rows[a], rows[b])).forEach((row, place) => (places[row] = place));
  return places;
}

/** Rejects an unknown column, for which Plot would silently draw nothing. */
function checkField(field: string, channel: string, rows: unknown[]): void {
  const [first] = rows;
  if (!isOptions(first) || 'properties' in first || rows.some((row) => field in Object(row))) return;
  throw new KindlingError(
    `The plot's data has no column "${field}" for ${channel}. ${suggest(field, Object.keys(first))}`,
  );
}

function missingAwait(): KindlingError {
  return new KindlingError('A plot was given a promise. Is an `await` missing?');
}

function unsupportedFunction(name: string): KindlingError {
  const instead = /format/i.test(name)
    ? "Give a format as text, such as ',.0f', '.0%', '~s' or '%b %Y'."
    : 'Give a name that Plot knows, such as "mean", or compute the values in the cell first.';
  return new KindlingError(
    `Plot cannot take a function for ${name} here: the page draws plots and runs none of a cell's code, so only ` +
      `accessors of a mark's rows work, such as { x: d => d.year }. ${instead}`,
  );
}
