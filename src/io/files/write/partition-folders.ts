// The `key=value` folders of `partitionBy`, named as Hive and Spark name them.
import { KindlingError, suggest } from '../../../engine/core/common/errors.ts';
import { formatCount } from '../../../engine/core/common/format.ts';
import { subfolderOf } from '../../../engine/core/host/drafts.ts';
import { isHidden, segmentsOf } from '../../../engine/core/host/file-names.ts';
import { isNested, typeName } from '../../../engine/data/columns/data-types.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { splitSampleName } from '../../../engine/sampling/sample-names.ts';
import { keysIn, NULL_KEY } from '../input/choose-files.ts';
import { excerpt } from '../input/errors.ts';

export const MAX_FOLDERS = 10_000;
const MAX_NAME_BYTES = 255;

/** What Spark escapes, and what Windows also forbids in a name. */
// oxlint-disable-next-line no-control-regex -- Control characters are among them.
const UNSAFE = /[\0-\x1f"#%'*/:=?\\\x7f{[\]^<>|]/g;

export function tooManyFolders(columns: readonly string[]): KindlingError {
  return new KindlingError(
    `partitionBy(${columns.map((name) => `'${name}'`).join(', ')}) would make more than ${formatCount(MAX_FOLDERS)} ` +
      'folders, one for each distinct value. Partition by a column with fewer values, such as the year of a date.',
  );
}

/** The positions of the columns that name folders. */
export function findPartitionColumns(schema: Schema, wanted: readonly string[]): number[] {
  const names = schema.map(({ name }) => name);
  const positions = wanted.map((name) => {
    const position = names.includes(name)
      ? names.indexOf(name)
      : names.findIndex((other) => other.toLowerCase() === name.toLowerCase());
    if (position < 0)
      throw new KindlingError(`partitionBy names "${name}", which is no column. ${suggest(name, names)}`);
    const { type } = schema[position];
    if (name === '' || isNested(type) || ['binary', 'calendar_interval'].includes(type.kind))
      throw new KindlingError(
        `Column "${name}", of type ${typeName(type)}, cannot name folders. Partition by text, numbers or dates.`,
      );
    return position;
  });
  const twice = wanted.find((_, i) => positions.indexOf(positions[i]) < i);
  if (twice !== undefined) throw new KindlingError(`partitionBy names "${twice}" twice. Leave one out.`);
  if (positions.length === schema.length)
    throw new KindlingError('partitionBy names every column, which leaves none for the files. Partition by fewer.');
  return positions;
}

function escapeCharacter(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
}

function escapeValue(value: string): string {
  // Spark would take the first for null, and DuckDB the second. Windows drops a final point or space.
  const isNullWord = value.toUpperCase() === NULL_KEY || value.toLowerCase() === 'null';
  const escaped = value.replace(UNSAFE, escapeCharacter).replace(/[. ]$/, escapeCharacter);
  return isNullWord ? escapeCharacter(escaped) + escaped.slice(1) : escaped;
}

/** Names that are equal in this form are one name on the usual disks of macOS and Windows. */
function folded(name: string): string {
  return name.normalize().toUpperCase().toLowerCase();
}

function isSkippedByReaders(name: string): boolean {
  return isHidden(name) || splitSampleName(name)[1] !== '';
}

/** The same for `01`, `1` and `1.0`, for `True` and `true`, and for a time with more zeros, as other programs spell them. */
function plainSpelling(value: string): string {
  return value
    .toLowerCase()
    .replace(/^0+(?=\d)/, '')
    .replace(/\.0*$|(?<=\.\d*[1-9])0+$/, '');
}

/** Gives each key a subfolder of its own, or the one that it already has among `existingFiles`. */
export class PartitionFolders {
  private readonly byKey = new Map<string, string>([['[]', '']]);
  private readonly taken = new Map<string, string | null>();

  constructor(
    private readonly columns: Schema,
    existingFiles: readonly string[],
  ) {
    for (const folder of new Set(existingFiles.map(subfolderOf))) {
      const names = segmentsOf(folder);
      const key = keysIn(names).map(({ text }) => text);
      for (let depth = 1; depth <= key.length; depth++)
        this.take(key.slice(0, depth), `${names.slice(0, depth).join('/')}/`);
    }
  }

  has(key: readonly (string | null)[]): boolean {
    return this.byKey.has(this.identify(key));
  }

  /** It ends in a slash, unless the key is empty. */
  subfolderOf(key: readonly (string | null)[]): string {
    return this.byKey.get(this.identify(key)) ?? this.take(key, this.newSubfolder(key));
  }

  private identify(key: readonly (string | null)[]): string {
    return JSON.stringify(
      key.map((value, i) => (value === null || this.columns[i].type.kind === 'string' ? value : plainSpelling(value))),
    );
  }

  private take(key: readonly (string | null)[], subfolder: string): string {
    this.byKey.set(this.identify(key), subfolder);
    this.taken.set(folded(subfolder), key.at(-1)!);
    return subfolder;
  }

  private newSubfolder(key: readonly (string | null)[]): string {
    const [column, value] = [this.columns[key.length - 1].name, key.at(-1) as string | null];
    const parent = this.subfolderOf(key.slice(0, -1));
    const prefix = `${column.replace(UNSAFE, escapeCharacter).replace(/^\./, escapeCharacter)}=`;
    let name = prefix + (value === null ? NULL_KEY : escapeValue(value));
    // Readers undo any escape of an ASCII character, and the escapes of a letter's two cases differ.
    if (value !== null && (this.taken.has(folded(`${parent}${name}/`)) || isSkippedByReaders(name)))
      name = prefix + value.replace(/[^\x80-\uffff]/g, escapeCharacter);
    const rival = this.taken.get(folded(`${parent}${name}/`));
    if (rival !== undefined) {
      throw new KindlingError(
        `Column "${column}" has both ${excerpt(String(rival))} and ${excerpt(String(value))}, whose folders would be one on ` +
          'some disks. Make them the same first, as with F.lower, or partition by another column.',
      );
    }
    if (new TextEncoder().encode(name).length > MAX_NAME_BYTES) {
      throw new KindlingError(
        `Column "${column}" has ${excerpt(String(value))}, which is too long for a folder's name of at most ${MAX_NAME_BYTES} bytes. ` +
          'Shorten it, or partition by another column.',
      );
    }
    return `${parent}${name}/`;
  }
}
