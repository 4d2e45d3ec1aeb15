import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import type { Input } from '../input/open.ts';
import type { Source } from '../input/source.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { ParsedRows, Purpose } from '../rows/roles.ts';
import { scanFile } from '../scan/scan.ts';
import { isLarge, planSplits, type Split, type SplitReader } from '../scan/split-reader.ts';
import { parseSplit, planShape, typesOfShape, unionOf } from './parse-split.ts';
import type { JsonFindings, JsonParseOptions, JsonTypes } from './parse-split.ts';
import { findForm, parseRecords, type JsonForm } from './records.ts';
import { addToShape, type Shape } from './shape.ts';

export interface JsonRows extends ParsedRows {
  /** The keys as the file spells them, and how its records follow one another. */
  json: { keys: string[]; form: JsonForm; unlikeSpark?: string };
}

/** The types are first guessed from the records that start in this many bytes, so that one parse is usually enough. */
const HEAD_BYTES = 2 ** 17;

const inspectPart = defineTask(
  'files.inspectJson',
  async (task, _: undefined, { source, headBytes }: { source: Source; headBytes: number }) => {
    const body = await findForm(task, source);
    const { start, form } = body;
    const shape: Shape = { kinds: 0 };
    const head = { source, form, start, from: start, to: start + headBytes };
    if (headBytes > 0) await parseRecords(task, head, (record) => addToShape(shape, record));
    return { head: { ...body, shape } };
  },
);

function jsonReader(
  input: Input,
  purpose: Purpose,
  settings: ReadSettings,
  splits: Split[],
  evidence: Shape,
): SplitReader<Shape, JsonTypes, JsonFindings, undefined, JsonParseOptions> {
  const request = { name: input.name, purpose, settings: { ...settings, scan: undefined } };
  const findsChanges = isLarge(input, settings);
  return {
    input,
    purpose,
    settings,
    splits,
    evidence,
    task: parseSplit,
    gainsColumns: !settings.schema?.isComplete,
    merge: (known, found) => unionOf(known, found.shape),
    typesFor: (shape) => typesOfShape(request, shape),
    sharedFor: (types, { kept, areTypesKnown = false }) => ({ request, types, kept, areTypesKnown, findsChanges }),
    review(job, shape) {
      for (const warning of planShape(request, shape).warnings) job.notify(`${input.name}: ${warning}`);
    },
    columnsOf: (_, { plan }) =>
      plan?.columns.map(({ name, type, isDeclared }) => ({ name, type: typeName(type), isFinal: isDeclared })) ?? [],
    // A record is parsed whole, so every key's shape is found anyway.
    columnsToCheck: () => undefined,
    lineOfChange(known, found, column) {
      const { keys, plan } = typesOfShape(request, unionOf(known, found.shape));
      return found.changes.get(keys[plan!.columns[column].field]);
    },
  };
}

export async function readJson(job: Job, input: Input, purpose: Purpose, settings: ReadSettings): Promise<JsonRows> {
  const { name, parts } = input;
  const headBytes = Math.min(HEAD_BYTES, settings.scan?.splitBytes ?? Infinity);
  const partitions = parts.map(({ source }, part) => ({ source, headBytes: part === 0 ? headBytes : 0 }));
  const inspected = job.dataset({ name: `Inspect ${name}`, task: inspectPart, shared: undefined, partitions });
  const heads = await cachedMetadata(job, inspected, 'head');
  const splits = planSplits(input, settings, heads);
  const scan = await scanFile(job, jsonReader(input, purpose, settings, splits, heads[0].shape));
  const { plan, names, keys, unlikeSpark } = planShape({ name, purpose, settings }, scan.types.shape);
  const [{ form }] = heads;
  const mixture = heads.some((head) => head.form !== form)
    ? 'only some of its files are JSON Lines or arrays'
    : undefined;
  return {
    table: scan.tableOf(plan.columns.map((column) => ({ name: column.name, type: column.type }))),
    rows: scan.whole?.rows,
    badRows: scan.whole?.badRows,
    expectedRows: scan.expectedRows,
    names,
    assignments: plan.columns,
    partOfSplit: splits.map(({ part }) => part),
    json: { keys, form, unlikeSpark: unlikeSpark ?? mixture },
  };
}
