import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { afterLineBreak, decodeText, endOfLine } from '../input/bytes.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, inFile, RECORD_TOO_LONG, Unreadable } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { readBytes, type Source } from '../input/source.ts';
import { MIN_SPLITS, withLines } from '../input/splits.ts';
import { addBadRow, noFaults, locateFaults, reportFaults } from '../rows/bad-rows.ts';
import type { SplitFaults, LocatedFaults } from '../rows/bad-rows.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { ParsedRows, Purpose } from '../rows/roles.ts';
import { buildTypedRows, typedTable, type TypedSplit, type TypedPlan } from '../rows/typed-rows.ts';
import { COMMA, JsonParser, type Json, type JsonObject } from './parser.ts';
import { columnShapes, planRows, valueInColumn } from './plan-rows.ts';
import { addToShape, mergeShape, type Shape } from './shape.ts';
import { splitJson, type JsonRange } from './split.ts';
import { textOfJson } from './values.ts';

export interface JsonRows extends ParsedRows {
  /** The keys as the file spells them, and how its records follow one another. */
  json: { keys: string[]; form: 'lines' | 'array' | 'run'; unlikeSpark?: string };
}

type JsonSplit = JsonRange & { source: Source };
type TakeRecord = (record: JsonObject, line: number) => void;

function takeValue(value: Json, line: number, faults: SplitFaults, take: TakeRecord): void {
  if (value instanceof Map) take(value, line);
  else if (Array.isArray(value)) take(new Map(value.map((element, i) => [`_c${i}`, element])), line);
  else addBadRow(faults, line, `a row must be an object, but this is ${excerpt(textOfJson(value ?? 'null'))}.`);
}

async function parseLines(task: TaskContext, split: JsonSplit, faults: SplitFaults, take: TakeRecord): Promise<void> {
  const { bytes, start, limit, isCutShort } = await withLines(task, split.source, split, (lines) => lines);
  for (let position = start; position < limit; faults.lines++) {
    if (faults.lines % 1024 === 0) task.checkCancelled();
    const end = endOfLine(bytes, position);
    const parser = new JsonParser(bytes, position, end);
    try {
      const value = parser.peek() < 0 ? undefined : parser.value();
      parser.take(COMMA);
      parser.expectEnd();
      if (value !== undefined) takeValue(value, faults.lines, faults, take);
    } catch (error) {
      // Bytes in another encoding end the read, since skipping them would drop every row with an accent.
      decodeText(bytes, position, end);
      if (!(error instanceof Unreadable)) throw error;
      addBadRow(faults, faults.lines, error.message);
    }
    position = afterLineBreak(bytes, end);
  }
  if (isCutShort) throw new Unreadable(RECORD_TOO_LONG);
}

async function parseRun(
  task: TaskContext,
  { source, from, to }: JsonSplit,
  faults: SplitFaults,
  take: TakeRecord,
): Promise<void> {
  const parser = new JsonParser(await readBytes(task, source, from, to));
  try {
    for (let count = 0; ; count++) {
      if (count % 1024 === 0) task.checkCancelled();
      parser.take(COMMA);
      if (parser.peek() < 0) return;
      const line = parser.lines;
      takeValue(parser.value(), line, faults, take);
    }
  } finally {
    faults.lines = parser.lines;
  }
}

async function parseRecords(task: TaskContext, split: JsonSplit, take: TakeRecord): Promise<SplitFaults> {
  const faults = noFaults();
  try {
    await (split.isLines ? parseLines : parseRun)(task, split, faults, take);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    faults.fatal = { line: faults.lines, cause: error.message };
  }
  return faults;
}

const inferShape = defineTask('files.inferJsonShape', async (task, _: undefined, split: JsonSplit) => {
  const shape: Shape = { kinds: 0 };
  const faults = await parseRecords(task, split, (record) => {
    addToShape(shape, record);
    task.rows++;
  });
  return { scan: { shape, faults } };
});

const parseSplit = defineTask(
  'files.parseJson',
  async (task, { plan, keys }: { plan: TypedPlan; keys: string[] }, split: JsonSplit): Promise<TypedSplit> => {
    const members = new Map(plan.columns.map(({ field }): [string, Json[]] => [keys[field], []]));
    const lines: number[] = [];
    const faults = await parseRecords(task, split, (record, line) => {
      for (const [key, value] of record) {
        const values = members.get(key);
        if (values) values[lines.length] = value;
      }
      lines.push(line);
    });
    const { batch, causes } = await buildTypedRows(task, plan, lines.length, (column) => {
      const values = members.get(keys[column.field])!;
      return lines.map((_, row) => valueInColumn(values[row], column, plan.settings.timeZone));
    });
    for (const [row, cause] of causes) addBadRow(faults, lines[row], cause);
    faults.badRows.sort((a, b) => a.line - b.line);
    return { ...batch, report: { rows: batch.rows, faults } };
  },
);

/** Reads the splits twice: to infer the types that hold in all of them, and to build the columns. */
export async function readJson(
  job: Job,
  { name, parts }: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<JsonRows> {
  const minSplits = Math.ceil(MIN_SPLITS / parts.length);
  const ranges = job.dataset({
    name: `Split ${name}`,
    task: splitJson,
    shared: minSplits,
    partitions: parts.map((part) => part.source),
  });
  const splits = (await cachedMetadata(job, ranges, 'ranges')).flatMap((ofPart, i) =>
    ofPart.map((range) => ({ ...range, ...parts[i] })),
  );
  const locate = (reports: { faults: SplitFaults }[]): LocatedFaults[] =>
    locateFaults(splits.map((split, i) => ({ ...split, faults: reports[i].faults })));
  const stage = { partitions: splits, weights: splits.map(({ from, to }) => to - from + 1) };

  const scans = await cachedMetadata(
    job,
    job.dataset({ name: `Survey ${name}`, task: inferShape, shared: undefined, ...stage }),
    'scan',
  );
  const shape: Shape = { kinds: 0 };
  for (const scan of scans) mergeShape(shape, scan.shape);
  const skipsBadRows = (settings.mode ?? 'failfast') !== 'failfast';
  if (!skipsBadRows || !shape.fields || scans.some(({ faults }) => faults.fatal))
    reportFaults(job, name, locate(scans), settings.mode);
  const shapes = columnShapes(name, shape, purpose, settings);

  const { plan, names, warnings, unlikeSpark } = inFile(name, () => planRows(shapes, purpose, settings));
  for (const warning of warnings) job.notify(`${name}: ${warning}`);
  const parsed = job.dataset({
    name: `Parse ${name}`,
    task: parseSplit,
    shared: { plan, keys: [...shapes.keys()] },
    ...stage,
    retention: 'kept',
  });
  const reports = await cachedMetadata(job, parsed, 'report');
  return {
    table: typedTable(plan, parsed.blocks),
    rows: sumOf(reports.map(({ rows }) => rows)),
    badRows: reportFaults(job, name, locate(reports), settings.mode),
    names,
    assignments: plan.columns,
    json: {
      keys: [...shapes.keys()],
      form: splits[0].isLines ? 'lines' : splits[0].isInArray ? 'array' : 'run',
      unlikeSpark,
    },
  };
}
