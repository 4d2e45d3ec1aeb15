import type { Purpose } from '../rows/roles.ts';
import { hasUsualNames, judgeAsHeader, YEAR } from './guess-header.ts';
import { commonWidth, looksDated, looksTyped, type SampledRecord } from './sample.ts';

const MAX_TITLE_RECORDS = 30;

function filledFields({ fields }: SampledRecord): number {
  return fields.filter((text) => text !== '').length;
}

/** A record that might be the table's first, with those around it. */
interface CandidateStart {
  above: SampledRecord[];
  record: SampledRecord;
  rest: SampledRecord[];
  /** The table's number of fields. */
  width: number;
  /** Whether a blank line or a comment lies just above it. */
  followsGap: boolean;
}

/** Metadata lines above an export may be as wide as a narrow table, but then a blank line ends them. */
function followsMetadata({ above, record, rest, followsGap }: CandidateStart): boolean {
  if (!followsGap || !hasUsualNames(record.fields) || hasUsualNames(above[0].fields)) return false;
  return !rest.some(({ fields }) => fields.join() === record.fields.join());
}

/** A title with a comma in it may be as wide as the table too. */
function followsPhrase({ above, record, rest, followsGap }: CandidateStart): boolean {
  if (above.length > 1 || !followsGap || rest[0]?.line !== record.next.line) return false;
  const { fields } = above[0];
  return !hasUsualNames(fields) && fields.some((text) => text.includes(' ') || YEAR.test(text));
}

function followsSparseTitle({ above, record, width, followsGap }: CandidateStart): boolean {
  const isSparse = (title: SampledRecord): boolean =>
    title.fields.length !== width || filledFields(title) < filledFields(record);
  if (followsGap && width > 1 && isSparse(above[0])) return true;
  return above.every(isSparse) && !above.some(({ fields }) => fields.length === width && hasUsualNames(fields));
}

function isHeaderBelowTitle(candidate: CandidateStart, purpose: Purpose): boolean {
  const { record, rest } = candidate;
  return (
    (followsSparseTitle(candidate) || followsMetadata(candidate) || followsPhrase(candidate)) &&
    record.fields.every((text) => YEAR.test(text) || looksDated(text) || !looksTyped(text)) &&
    ['header', 'periods'].includes(judgeAsHeader(record, rest, purpose))
  );
}

/** Lines of plain words end where the table starts, whether or not it has a header. */
function followsProse({ above, record, width, followsGap }: CandidateStart): boolean {
  const isProse = (title: SampledRecord): boolean => filledFields(title) === 1 && !looksTyped(title.fields[0]);
  const standsOut = followsGap || above.every(({ fields }) => fields.length === 1 && fields[0].includes(' '));
  return width > 1 && filledFields(record) > 1 && above.every(isProse) && standsOut;
}

/** How many records come before the table: a title, an export's metadata, or a row of group names. */
export function countTitleRecords(records: SampledRecord[], purpose: Purpose): number {
  const width = commonWidth(records.toReversed());
  const last = Math.min(records.length - 1, MAX_TITLE_RECORDS);
  for (let i = 1; i <= last; i++) {
    const record = records[i];
    if (record.fields.length !== width) continue;
    const followsGap = record.line > records[i - 1].next.line;
    const candidate = { above: records.slice(0, i), record, rest: records.slice(i + 1), width, followsGap };
    if (isHeaderBelowTitle(candidate, purpose) || followsProse(candidate)) return i;
  }
  return 0;
}
