// Spark reads past many things that lose data or suggest a slip. Tasks count them, and the user is told.
import { countOf } from '../../../engine/core/common/format.ts';
import { groupBy } from '../../../engine/core/common/group-by.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';

/** What is said of a record, after "line 7", and then what to do about it. */
export type Remark = readonly [finding: string, advice?: string];

export interface Note {
  advice: string | undefined;
  count: number;
  /** Of the first such record, from 0 at the split's start. */
  line: number;
  excerpt: string;
}

export interface SplitNotes {
  lines: number;
  /** By finding. */
  notes: Map<string, Note>;
}

/** Where a split lies. Without `file` it is a partition of an RDD. */
export interface SplitPlace {
  file?: string;
  isFirst: boolean;
}

const MAX_NOTICES = 6;

/** `reports` has gaps for the splits that have not been read. */
export function noticesOf(name: string, places: SplitPlace[], reports: (SplitNotes | undefined)[]): string[] {
  let next = NaN;
  const found = places.flatMap(({ file, isFirst }, split) => {
    const start = isFirst ? 1 : next;
    next = start + (reports[split]?.lines ?? NaN);
    return Array.from(reports[split]?.notes ?? [], ([finding, note]) => ({
      ...note,
      finding,
      file,
      line: start + note.line,
    }));
  });
  const extent = places.some((_, split) => !reports[split]) ? ' in the part that has been read' : '';
  const groups = [...groupBy(found, ({ finding }) => finding)];
  const notices = groups.slice(0, MAX_NOTICES).map(([finding, notes]) => {
    const [{ file, line, excerpt, advice }] = notes;
    const others = sumOf(notes.map(({ count }) => count)) - 1;
    const place = file && !Number.isNaN(line) ? `line ${line}${file === name ? '' : ` of ${file}`}` : 'a record';
    const more = others > 0 ? `The same goes for ${countOf(others, 'other')}${extent}.` : undefined;
    return [`${name}: ${place} ${finding}: ${excerpt}.`, more, advice].filter(Boolean).join(' ');
  });
  const unlisted = groups.length - notices.length;
  return unlisted > 0 ? [...notices, `${name}: it has ${countOf(unlisted, 'further kind')} of fault.`] : notices;
}
