// A file that is one JSON object may be one record, or may hold a table. This finds the table, and reads its records.
import { countOf, formatBytes } from '../../../engine/core/common/format.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { isNested } from '../../../engine/data/columns/data-types.ts';
import { byteOrderMarkLength, CR, LF, SPACE } from '../input/bytes.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { excerpt, fileError, inFile, Unreadable } from '../input/errors.ts';
import { DETECTION_BYTES } from '../input/format.ts';
import { MAX_DOCUMENT_BYTES, MAX_RECORD_BYTES } from '../input/limits.ts';
import { sourceOfBytes } from '../input/made-source.ts';
import type { Input } from '../input/open.ts';
import { readBytes, type Source } from '../input/source.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { findOrientation, isTableSchema, likeObjects, recordsOf, type Orientation } from './pandas.ts';
import { JsonParser, OPEN_ARRAY, OPEN_OBJECT, stringify, type JsonObject } from './parser.ts';
import { readJson, type JsonRows } from './read-json.ts';

/** The limit for an object that is parsed whole, on one executor's heap. */
const MAX_OBJECT_BYTES = 64 * 2 ** 20;

/** Where an object has its table: in the array at a path, or laid out as pandas does it. */
type TablePlace = { records: string } | { orient: Orientation };

interface Finding {
  place?: TablePlace;
  /** What to tell the user. */
  note?: string;
}

function parserOf(bytes: Uint8Array): JsonParser {
  return new JsonParser(bytes, byteOrderMarkLength(bytes));
}

/** The object that the bytes start with and whether more follows, unless it is cut off or malformed. */
function firstObject(bytes: Uint8Array): { object: JsonObject; isAlone: boolean } | undefined {
  const parser = parserOf(bytes);
  try {
    return { object: parser.value() as JsonObject, isAlone: parser.peek() < 0 };
  } catch (error) {
    if (error instanceof Unreadable) return undefined;
    throw error;
  }
}

/** `isLine` says that the file is one whole line of JSON Lines, as a table of one row is written. pandas ends no line. */
async function loneObject(
  task: TaskContext,
  source: Source,
): Promise<{ object: JsonObject; isLine: boolean } | undefined> {
  const head = await readBytes(task, source, 0, DETECTION_BYTES);
  if (source.size > MAX_OBJECT_BYTES || parserOf(head).peek() !== OPEN_OBJECT) return undefined;
  if (firstObject(head)?.isAlone === false) return undefined;
  const bytes = await readBytes(task, source, 0, source.size);
  const first = firstObject(bytes);
  return first?.isAlone ? { object: first.object, isLine: bytes.indexOf(LF) === bytes.length - 1 } : undefined;
}

/** The arrays of objects that an object holds at any depth, the longest first. */
function recordArrays(object: JsonObject, prefix = ''): { path: string; length: number }[] {
  const arrays = [...object].flatMap(([name, member]) => {
    if (member instanceof Map) return recordArrays(member, `${prefix}${name}.`);
    const holdsRecords = Array.isArray(member) && member.length > 0 && member.every((each) => each instanceof Map);
    return holdsRecords ? [{ path: prefix + name, length: member.length }] : [];
  });
  return arrays.sort((a, b) => b.length - a.length);
}

function oneRow(advice: string): Finding {
  return { note: `it is one object, and so one row. ${advice}` };
}

/** In doubt the object stays one record, which is what Spark reads. */
function findTable({ object, isLine }: { object: JsonObject; isLine: boolean }, purpose: Purpose): Finding {
  if (isTableSchema(object) && !isLine) return { place: { records: 'data' } };
  const orient = findOrientation(object);
  if (orient && isLine) return oneRow(`If it is a table from pandas, pass { orient: '${orient}' }.`);
  if (orient) {
    const note = `it was read as pandas' orientation '${orient}'. For one row, pass { orient: 'records' }.`;
    return { place: { orient }, note };
  }
  const members = [...object.values()];
  const [first] = members;
  const arrays = recordArrays(object);
  if (arrays.length > 0) {
    const [{ path, length }] = arrays;
    if (purpose !== 'table' && arrays.length === 1)
      return { place: { records: path }, note: `the records in ${excerpt(path)} were read.` };
    return oneRow(`To read the ${countOf(length, 'record')} in it, pass { records: ${JSON.stringify(path)} }.`);
  }
  if (members.length < 2) return {};
  if (likeObjects(object))
    return oneRow("If its members are rows, pass { orient: 'index' }, and if they are columns, { orient: 'columns' }.");
  const areColumns =
    Array.isArray(first) && members.every((each) => Array.isArray(each) && each.length === first.length);
  return areColumns ? oneRow("If its arrays are columns, pass { orient: 'columns' }.") : {};
}

const lookForTable = defineTask(
  'files.lookForJsonTable',
  async (
    task,
    { purpose, declared, isPart }: { purpose: Purpose; declared: string[]; isPart: boolean },
    source: Source,
  ) => {
    const lone = await loneObject(task, source);
    // Whoever declares a struct or an array by one of the object's own names means to read it as a record.
    const isRecord = declared.some((name) => lone?.object.has(name)) || (isPart && lone?.isLine);
    const finding = lone && !isRecord ? findTable(lone, purpose) : {};
    if (finding.note && !finding.place && source.size > MAX_RECORD_BYTES) throw fileError(source.name, finding.note);
    return { finding };
  },
);

/** Blanks all but the array at `path`. Line breaks stay, so that errors name the file's own lines. */
function keepArray(bytes: Uint8Array, parser: JsonParser, path: string): Uint8Array {
  const arrays = new Map<string, [start: number, end: number]>();
  function visit(at: string, depth: number): void {
    const first = parser.peek();
    const start = parser.position;
    if (first === OPEN_OBJECT && depth <= path.split('.').length)
      return parser.eachMember((name) => visit(depth === 0 ? name : `${at}.${name}`, depth + 1));
    if (first !== OPEN_ARRAY) return void parser.value(depth);
    parser.eachElement(() => parser.value(depth + 1));
    arrays.set(at, [start, parser.position]);
  }
  visit('', 0);
  const [start, end] = arrays.get(path) ?? [];
  if (start === undefined) {
    const others = [...arrays.keys()].slice(0, 10).map(excerpt).join(', ');
    throw new Unreadable(
      `it has no array ${excerpt(path)}, which the option records names.${others && ` It has ${others}.`}`,
    );
  }
  for (let i = 0; i < start; i++) if (bytes[i] !== LF && bytes[i] !== CR) bytes[i] = SPACE;
  return bytes.subarray(0, end);
}

const extractTable = defineTask('files.extractJsonTable', async (task, place: TablePlace, source: Source) => {
  const { name } = source;
  const limit = 'records' in place ? MAX_DOCUMENT_BYTES : MAX_OBJECT_BYTES;
  if (source.size > limit)
    throw fileError(name, `it is over the limit of ${formatBytes(limit)} for one object. Save it as JSON Lines.`);
  const bytes = await readBytes(task, source, 0, source.size);
  const parser = parserOf(bytes);
  const notLone = `the option ${Object.keys(place)[0]} is for a file that is one object, and this is not. Leave it out.`;
  if (parser.peek() !== OPEN_OBJECT) throw fileError(name, notLone);
  let parsed: Uint8Array | JsonObject;
  try {
    parsed = 'records' in place ? keepArray(bytes, parser, place.records) : (parser.value() as JsonObject);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw fileError(name, error.message, parser.peek() < 0 ? undefined : parser.lines + 1);
  }
  if (parser.peek() >= 0) throw fileError(name, notLone);
  const asLines = (orient: Orientation): string =>
    recordsOf(parsed as JsonObject, orient)
      .map(stringify)
      .join('\n');
  const text =
    'orient' in place ? new TextEncoder().encode(inFile(name, () => asLines(place.orient))) : (parsed as Uint8Array);
  return sourceOfBytes(task, name, text);
});

async function placeOfTable(
  job: Job,
  { name, parts }: Input,
  purpose: Purpose,
  { records, orient, schema }: ReadSettings,
): Promise<TablePlace | undefined> {
  if (records !== undefined) return { records };
  if (orient !== undefined) return orient === 'records' ? undefined : { orient };
  const declared = schema?.fields.filter(({ type }) => isNested(type)).map((field) => field.name) ?? [];
  const stage = {
    name: `Inspect ${name}`,
    shared: { purpose, declared, isPart: parts.length > 1 },
    partitions: [parts[0].source],
  };
  const [{ place, note }] = await cachedMetadata(job, job.dataset({ ...stage, task: lookForTable }), 'finding');
  if (note) job.notify(`${parts[0].name}: ${note}`);
  return place;
}

export async function readJsonTable(
  job: Job,
  input: Input,
  purpose: Purpose,
  settings: ReadSettings,
): Promise<JsonRows> {
  const place = await placeOfTable(job, input, purpose, settings);
  if (!place) return readJson(job, input, purpose, settings);
  const extracted = job.dataset({
    name: `Find the records of ${input.name}`,
    task: extractTable,
    shared: place,
    partitions: input.parts.map(({ source }) => source),
    retention: 'kept',
  });
  const sizes = await cachedMetadata(job, extracted, 'size');
  const parts = input.parts.map((part, i) => ({ ...part, size: sizes[i], source: extracted.blocks[i] }));
  const rows = await readJson(job, { ...input, parts }, purpose, settings);
  return { ...rows, json: { ...rows.json, unlikeSpark: 'its table lies inside one object' } };
}
