import { isAnsiInterval, widerInterval, type AnsiInterval } from '../values/intervals.ts';
import type { WindowFrame } from './ast.ts';
import { parseInterval, seesInterval } from './parse-time.ts';
import { errorAt } from './place.ts';
import type { TokenReader } from './tokens.ts';

interface FrameBound {
  offset: number;
  interval?: AnsiInterval;
}

function parseDistance(reader: TokenReader): FrameBound {
  if (reader.accept('UNBOUNDED')) return { offset: Infinity };
  if (reader.peek().kind === 'number') return { offset: parseFloat(reader.next().text) };
  if (!seesInterval(reader)) throw reader.unexpected('a number, an interval, UNBOUNDED or CURRENT ROW');
  const { value, type, place } = parseInterval(reader);
  if (isAnsiInterval(type) && typeof value === 'number') return { offset: value, interval: type };
  throw errorAt(place, 'The interval of a frame is in years and months, or else in days and time, up to 285 years.');
}

function parseBound(reader: TokenReader): FrameBound {
  if (reader.accept('CURRENT ROW')) return { offset: 0 };
  const distance = parseDistance(reader);
  if (reader.accept('PRECEDING')) return { ...distance, offset: 0 - distance.offset };
  reader.expect('FOLLOWING');
  return distance;
}

export function parseFrame(reader: TokenReader): WindowFrame | undefined {
  const { place } = reader;
  const keyword = reader.acceptOneOf('ROWS', 'RANGE');
  if (!keyword) return undefined;
  const isBetween = reader.accept('BETWEEN');
  const start = parseBound(reader);
  if (isBetween) reader.expect('AND');
  const end = isBetween ? parseBound(reader) : { offset: 0 };
  const frame = { unit: keyword === 'ROWS' ? 'rows' : 'range', start: start.offset, end: end.offset } as const;
  const distances = [start, end].filter(
    ({ offset, interval }) => interval ?? (Number.isFinite(offset) && offset !== 0),
  );
  if (distances.every(({ interval }) => !interval)) return frame;
  const [first, last] = [distances[0].interval, distances.at(-1)!.interval];
  const interval = first && last && widerInterval(first, last);
  if (interval && keyword === 'RANGE') return { ...frame, interval };
  throw errorAt(place, 'Only a RANGE frame takes intervals, and its two distances must be of one kind.');
}
