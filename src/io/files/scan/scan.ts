import type { ErrorData } from '../../../engine/core/common/errors.ts';
import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { Remembered } from '../../../engine/core/driver/remembered.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { withSource, type TableSource } from '../../../engine/data/columns/table-source.ts';
import { LargeFile } from './large-file.ts';
import { scanSmallFile } from './small-file.ts';
import { isLarge, type ColumnState, type Scan, type SplitReader } from './split-reader.ts';

export const PROVISIONAL_TYPES =
  "the columns' types come from the first rows. Later rows are checked when they are read.";

const largeFiles = new Remembered<object>();

/** The columns that queries last asked of a read, for later jobs that reuse a cached query and so ask for none. */
const lastUsed = new WeakMap<Plan, Set<number>>();

/** Whether an error names one of these types, or with `gainsColumns` misses a column that a later row might bring. */
function mayComeFromTypes({ message, details }: ErrorData, unchecked: ColumnState[], gainsColumns: boolean): boolean {
  if (details.isUnknownColumn) return gainsColumns;
  const words = new Set(message.toLowerCase().split(/\W+/));
  return unchecked.some(({ type }) => words.has(type.split('<')[0]));
}

async function scanLargeFile<Evidence, Types, Found, Facts, Shared>(
  job: Job,
  file: LargeFile<Evidence, Types, Found, Facts, Shared>,
  isWhole: boolean,
): Promise<Scan<Evidence, Types, Facts>> {
  await file.settle(job, isWhole ? 'rows' : 'start');
  const { findings, reader, planKey, expectedRows } = file;
  const { types, typesKey, reportCount } = findings;
  const planned = { types, typesKey, planKey };
  const columns = (): ColumnState[] => reader.columnsOf(findings.evidence, types);
  /** The columns that the job's queries asked for. Undefined if none asked, so that it may use all. */
  let used: Set<number> | undefined;
  const findUnchecked = (): ColumnState[] =>
    columns().filter(({ isFinal }, i) => !isFinal && (used?.has(i) ?? true) && !findings.isChecked(i));
  const isProvisional = (): boolean => findUnchecked().length > 0 || (reader.gainsColumns && !findings.isChecked());
  const notice = `${reader.input.name}: ${PROVISIONAL_TYPES}`;

  const whole = findings.whole();
  if (!whole || !findings.isChecked()) {
    job.onFailure(async (error) => {
      if (!file.overturns(planKey)) await file.closeGaps(job);
      if (file.overturns(planKey)) return true;
      const unchecked = findUnchecked();
      const hasRead = findings.reportCount > reportCount;
      if (hasRead && isProvisional()) job.notify(notice);
      if (hasRead || findings.isChecked() || !mayComeFromTypes(error, unchecked, reader.gainsColumns)) return false;
      await file.settle(job, 'types');
      return file.overturns(planKey);
    });
  }
  job.onSuccess((isReused) => {
    if (isReused) used ??= lastUsed.get(job.plan);
    if (used) lastUsed.set(job.plan, used);
    if (file.overturns(planKey)) return job.notify(notice);
    file.reportFaults(job);
    reader.review(job, findings.evidence, types);
    const facts = findings.whole()?.facts;
    if (facts) reader.reviewWhole?.(job, facts);
    const changes = file.history.show(columns(), isProvisional());
    if (changes) job.notify(changes);
    if (isProvisional()) job.notify(notice);
  });

  const source: TableSource = {
    select: (planner, kept) => {
      used = new Set([...(used ?? []), ...kept]);
      return file.parse(planner, kept, planned).blocks;
    },
    rows: whole && findings.confirmed.map((split) => split!.rows),
    expectedRows,
  };
  const partitions = file.parse(job, undefined, planned).blocks;
  return {
    types,
    evidence: () => findings.evidence,
    tableOf: (schema) => withSource({ schema, partitions }, source),
    whole,
    expectedRows,
  };
}

/** A small file is parsed now. Of a large one only the start is read, and the rest when a job needs it. */
export function scanFile<Evidence, Types, Found, Facts, Shared>(
  job: Job,
  reader: SplitReader<Evidence, Types, Found, Facts, Shared>,
): Promise<Scan<Evidence, Types, Facts>> {
  const { input, settings, splits, task, evidence } = reader;
  if (!isLarge(input, settings)) return scanSmallFile(job, reader);
  const shared = reader.sharedFor(reader.typesFor(evidence), {});
  const key = fingerprint([input, { ...settings, scan: undefined }, reader.purpose, splits, task.name, shared]);
  const file = largeFiles.get(key, () => new LargeFile(reader, key)) as LargeFile<
    Evidence,
    Types,
    Found,
    Facts,
    Shared
  >;
  return scanLargeFile(job, file, settings.scan?.isWhole ?? false);
}
