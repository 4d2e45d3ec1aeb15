import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, type Rule } from '../../engine/core/common/options.ts';
import type { Document, Write } from '../../io/documents/backend.ts';
import { checkId, copyData, isDocument, newId } from '../../io/documents/documents.ts';
import { checkLimits } from '../../io/documents/limits.ts';

export const IS_DOCUMENT: Rule = { expected: 'an object', accepts: isDocument };

export const IS_COLLECTION_NAME: Rule = {
  expected:
    'a name of 1 to 120 characters, without "$" or "..", and not starting with "system." or a dot or ending in one',
  accepts: (name) =>
    typeof name === 'string' &&
    /^[^$]{1,120}$/.test(name) &&
    !name.includes('\0') &&
    !/^(system)?\.|\.\.|\.$/.test(name),
};

export const SELECTION_RULES = {
  projection: IS_DOCUMENT,
  sort: {
    expected: 'an object that gives each field 1 or -1',
    accepts: (sort) => isDocument(sort) && Object.values(sort).every((way) => way === 1 || way === -1),
  } as Rule,
  skip: is.integer(0),
  limit: is.integer(0),
};

export interface UpdateOptions {
  /** Inserts a document if none matches. */
  upsert?: boolean;
  /** The conditions for `$[name]` in the update's paths. */
  arrayFilters?: Document[];
}

export const UPDATE_RULES = { upsert: is.boolean, arrayFilters: is.arrayOf(IS_DOCUMENT) };

export type Update = Document | Document[];

export type BulkOperation =
  | { insertOne: { document: object } }
  | { replaceOne: { filter: Document; replacement: object; upsert?: boolean } }
  | { updateOne: { filter: Document; update: Update } & UpdateOptions }
  | { updateMany: { filter: Document; update: Update } & UpdateOptions }
  | { deleteOne: { filter: Document } }
  | { deleteMany: { filter: Document } };

export function filterOf(filter: Document): Document {
  checkArgument('A filter', filter, IS_DOCUMENT);
  return copyData(filter, { allowsFunctions: true });
}

export function insertWrite(given: object): Write & { kind: 'insert' } {
  checkArgument('A document', given, IS_DOCUMENT);
  const { _id, ...fields } = copyData(given as Document);
  checkId(_id);
  const document = { _id: _id ?? newId(), ...fields };
  checkLimits(document);
  return { kind: 'insert', document };
}

export function replaceWrite(filter: Document, replacement: object, upsert?: boolean): Write & { kind: 'replace' } {
  checkArgument('A replacement', replacement, IS_DOCUMENT);
  if (Object.keys(replacement).some((name) => name.startsWith('$'))) {
    throw new KindlingError('A replacement is a whole document. For operators such as $set, use updateOne.');
  }
  const document = copyData(replacement as Document);
  checkLimits(document);
  return { kind: 'replace', filter: filterOf(filter), replacement: document, upsert };
}

export function updateWrite(
  filter: Document,
  update: Update,
  many: boolean,
  options: UpdateOptions,
): Write & { kind: 'update' } {
  checkArgument('An update', update, is.either(IS_DOCUMENT, is.arrayOf(IS_DOCUMENT)));
  const names = [update].flat().flatMap((stage) => Object.keys(stage));
  if (names.length === 0 || names.some((name) => !name.startsWith('$'))) {
    throw new KindlingError(
      'An update is made of operators, as in { $set: { a: 1 } }. For a whole document, use replaceOne.',
    );
  }
  const checked = copyData(checkOptions('An update', options, UPDATE_RULES));
  return { kind: 'update', filter: filterOf(filter), update: copyData(update), many, ...checked };
}

export function deleteWrite(filter: Document, many: boolean): Write & { kind: 'delete' } {
  return { kind: 'delete', filter: filterOf(filter), many };
}

type BulkFields = { document: object; filter: Document; replacement: object; update: Update } & UpdateOptions;

const BULK_WRITES = new Map<string, (fields: BulkFields) => Write>([
  ['insertOne', ({ document }) => insertWrite(document)],
  ['replaceOne', ({ filter, replacement, upsert }) => replaceWrite(filter, replacement, upsert)],
  ['updateOne', ({ filter, update, ...options }) => updateWrite(filter, update, false, options)],
  ['updateMany', ({ filter, update, ...options }) => updateWrite(filter, update, true, options)],
  ['deleteOne', ({ filter }) => deleteWrite(filter, false)],
  ['deleteMany', ({ filter }) => deleteWrite(filter, true)],
]);

/** The fields of the operations whose options `updateWrite` does not check. */
const BULK_FIELDS: Record<string, Record<string, Rule>> = {
  insertOne: { document: IS_DOCUMENT },
  replaceOne: { filter: IS_DOCUMENT, replacement: IS_DOCUMENT, upsert: is.boolean },
  deleteOne: { filter: IS_DOCUMENT },
  deleteMany: { filter: IS_DOCUMENT },
};

export function writeOf(operation: BulkOperation): Write {
  checkArgument('Each operation of bulkWrite', operation, IS_DOCUMENT);
  const [name, fields] = Object.entries(operation)[0] ?? [''];
  const build = BULK_WRITES.get(name);
  if (!build)
    throw new KindlingError(`bulkWrite has no operation "${name}". ${suggest(name, [...BULK_WRITES.keys()])}`);
  checkArgument(`What ${name} is given`, fields, IS_DOCUMENT);
  checkOptions(`An operation ${name}`, operation as Document, { [name]: IS_DOCUMENT });
  if (name in BULK_FIELDS) checkOptions(name, fields as Document, BULK_FIELDS[name]);
  return build(fields as BulkFields);
}
