import { KindlingError } from '../../../engine/core/common/errors.ts';
import { fingerprint, type Fingerprinted } from '../../../engine/core/common/fingerprint.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { sameType } from '../../../engine/data/columns/data-types.ts';
import { inFile } from '../input/errors.ts';
import { addBadRow } from '../rows/bad-rows.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { buildTypedRows } from '../rows/typed-rows.ts';
import type { Columns, ParsedSplit, SplitInput } from '../scan/split-reader.ts';
import type { Json } from './parser.ts';
import { columnShapes, planRows, valueInColumn, type JsonPlan } from './plan-rows.ts';
import { parseRecords } from './records.ts';
import { addToShape, KINDS, mergeShape, typeOfShape, type Shape } from './shape.ts';

export interface JsonRequest {
  name: string;
  purpose: Purpose;
  settings: ReadSettings;
}

/** How records become rows. The fingerprint leaves out `shape`, since any with the same plan gives the same rows. */
export interface JsonTypes extends Fingerprinted {
  shape: Shape;
  keys: string[];
  /** Absent if the records so far make no table. */
  plan?: JsonPlan['plan'];
}

export interface JsonFindings {
  shape: Shape;
  /** For each key whose type this split changes, the line that gives it its new one. */
  changes: Map<string, number>;
}

export interface JsonParseOptions {
  request: JsonRequest;
  types: JsonTypes;
  kept: Columns;
  areTypesKnown: boolean;
  findsChanges: boolean;
}

export function unionOf(...shapes: Shape[]): Shape {
  const union: Shape = { kinds: 0 };
  for (const shape of shapes) mergeShape(union, shape);
  return union;
}

/** Throws if the records make no table. */
export function planShape({ name, purpose, settings }: JsonRequest, shape: Shape): JsonPlan & { keys: string[] } {
  const shapes = columnShapes(name, unionOf(shape), purpose, settings);
  return { ...inFile(name, () => planRows(shapes, purpose, settings)), keys: [...shapes.keys()] };
}

export function typesOfShape(request: JsonRequest, shape: Shape): JsonTypes {
  try {
    const { keys, plan } = planShape(request, shape);
    return { $fingerprint: fingerprint([keys, plan]), shape, keys, plan };
  } catch (error) {
    if (error instanceof KindlingError) return { $fingerprint: 'no table', shape, keys: [] };
    throw error;
  }
}

/** Text holds any value, so a split may have numbers where the rows that the plan came from had only nulls. */
function withTextSeen(shape: Shape): Shape {
  if (typeOfShape(shape).kind === 'string') return { ...shape, kinds: shape.kinds | KINDS.string };
  return { ...withTextInFields(shape), element: shape.element && withTextSeen(shape.element) };
}

function withTextInFields(shape: Shape): Shape {
  return { ...shape, fields: shape.fields && new Map([...shape.fields].map(([key, at]) => [key, withTextSeen(at)])) };
}

/** Parses the split again, as far as the last line that changes the type of a key. */
async function findChanges(
  task: TaskContext,
  split: SplitInput,
  planned: Shape,
  found: Shape,
): Promise<Map<string, number>> {
  const running = unionOf(planned).fields ?? new Map<string, Shape>();
  const final = new Map([...(unionOf(planned, found).fields ?? [])].map(([key, shape]) => [key, typeOfShape(shape)]));
  const hasFinalType = (key: string): boolean =>
    running.has(key) && sameType(typeOfShape(running.get(key)!), final.get(key)!);
  const open = new Set([...final.keys()].filter((key) => !hasFinalType(key)));
  const changes = new Map<string, number>();
  if (open.size === 0) return changes;
  await parseRecords(task, split, (record, line) => {
    for (const [key, value] of record) {
      if (!open.has(key)) continue;
      if (!running.has(key)) running.set(key, { kinds: 0 });
      addToShape(running.get(key)!, value);
      if (hasFinalType(key) && open.delete(key)) changes.set(key, line);
    }
    return open.size === 0;
  });
  return changes;
}

/** Finds the shape of a split's records, and builds their columns if the planned types hold for them. */
export const parseSplit = defineTask(
  'files.parseJson',
  async (task, options: JsonParseOptions, split: SplitInput): Promise<ParsedSplit<JsonFindings, undefined>> => {
    const { request, types, kept, areTypesKnown } = options;
    const { keys, plan } = types;
    const wanted = new Set(kept ?? plan?.columns.keys());
    // A value that cannot be converted makes its row bad, whether or not its column is asked for.
    const needed = [...(plan?.columns.entries() ?? [])].filter(
      ([i, { isRequired, isDeclared, type, sourceType }]) =>
        wanted.has(i) || isRequired || isDeclared || !sameType(type, sourceType),
    );
    const members = new Map(needed.map(([, { field }]): [string, Json[]] => [keys[field], []]));
    const shape: Shape = { kinds: 0 };
    const lines: number[] = [];
    const { start, next, faults } = await parseRecords(task, split, (record, line) => {
      if (!areTypesKnown) addToShape(shape, record);
      for (const [key, value] of record) {
        const values = members.get(key);
        if (values) values[lines.length] = value;
      }
      lines.push(line);
    });
    const changes = options.findsChanges ? await findChanges(task, split, types.shape, shape) : new Map();
    const report = { start, next, faults, rows: lines.length, found: { shape, changes }, facts: undefined };
    task.rows = lines.length;
    if (!plan) return { rows: 0, columns: [], report };
    const holds = (planned: Shape): boolean =>
      typesOfShape(request, unionOf(planned, shape)).$fingerprint === types.$fingerprint;
    if (!areTypesKnown && !holds(types.shape) && !holds(withTextInFields(types.shape)))
      return { rows: 0, columns: [], report: { ...report, isRefused: true } };

    const columns = needed.map(([, column]) => column);
    const { batch, causes } = await buildTypedRows(task, { ...plan, columns }, lines.length, (column) => {
      const values = members.get(keys[column.field])!;
      return lines.map((_, row) => valueInColumn(values[row], column, plan.settings.timeZone));
    });
    for (const [row, cause] of causes) addBadRow(faults, lines[row], cause);
    faults.badRows.sort((a, b) => a.line - b.line);
    const { rows } = batch;
    return { rows, columns: batch.columns.filter((_, i) => wanted.has(needed[i][0])), report: { ...report, rows } };
  },
);
