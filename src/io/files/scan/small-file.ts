import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { cachedMetadata } from '../input/cached-metadata.ts';
import { reportFaults } from '../rows/bad-rows.ts';
import { Findings } from './findings.ts';
import type { Scan, SplitReader } from './split-reader.ts';

/**
 * Parses all splits now and keeps them, on two assumptions: that each finds its first record, and that the types of the
 * first rows hold. A split for which either proves wrong is parsed again.
 */
export async function scanSmallFile<Evidence, Types, Found, Facts, Shared>(
  job: Job,
  reader: SplitReader<Evidence, Types, Found, Facts, Shared>,
): Promise<Scan<Evidence, Types, Facts>> {
  const { input, settings } = reader;
  const findings = new Findings(reader);
  const pass = findings.passFor(undefined);
  const partitions: (Block<Batch> | undefined)[] = [];
  const findUnread = (): number[] =>
    [...findings.splits.keys()].filter((split) => !findings.isCurrent(split) && !pass.waiting.has(split));
  for (let unread = findUnread(); unread.length > 0; unread = findUnread()) {
    const dataset = job.dataset({
      name: `Parse ${input.name}`,
      task: reader.task,
      shared: reader.sharedFor(findings.types, { areTypesKnown: findings.isChecked() }),
      partitions: unread.map((split) => findings.inputOf(split)),
      weights: unread.map((split) => findings.splits[split].to - findings.splits[split].from + 1),
      retention: 'kept',
    });
    const reports = await cachedMetadata(job, dataset, 'report');
    unread.forEach((split, i) => {
      partitions[split] = reports[i].isRefused ? undefined : dataset.blocks[i];
      findings.add(pass, split, reports[i], findings.typesKey);
    });
    // Evidence only accumulates, so this loop ends.
    if (findUnread().length === 0) findings.adoptTypes();
  }
  const { evidence, types } = findings;
  reportFaults(job, input.name, findings.faults(), settings.mode);
  reader.review(job, evidence, types);
  if (!partitions.every((block) => block !== undefined)) throw new Error('A split refused types that hold.');
  const whole = findings.whole()!;
  reader.reviewWhole?.(job, whole.facts);
  return {
    types,
    evidence: () => evidence,
    tableOf: (schema) => ({ schema, partitions }),
    whole,
    expectedRows: whole.rows,
  };
}
