import { KindlingError } from '../../../engine/core/common/errors.ts';
import { fingerprint } from '../../../engine/core/common/fingerprint.ts';
import type { Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Job, Planner } from '../../../engine/core/driver/job.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { reportFaults } from '../rows/bad-rows.ts';
import { Findings, type Pass } from './findings.ts';
import type { Columns, SplitReader } from './split-reader.ts';
import { TypeHistory } from './type-history.ts';

/** After a surprise, the driver reads on to this many times as far. So a job starts over only a few times. */
const READ_ON_FACTOR = 4;

const SILENT = { notify: (): void => {} };

/** Fails a task whose split overturns what its job was planned with. */
class Overturned extends KindlingError {
  override name = 'OverturnedError';
}

/**
 * One version of a large file, as jobs get to know it. A job is planned with the types that the rows so far suggest, and
 * the driver checks each split's report before its block is stored. If it overturns the plan, the job starts over.
 */
export class LargeFile<Evidence, Types, Found, Facts, Shared> {
  readonly findings: Findings<Evidence, Types, Found, Facts, Shared>;
  readonly history: TypeHistory<Evidence, Types, Found>;
  /** From the first split alone, so that no plan depends on how much has been read. */
  expectedRows = 0;
  /** The last split that overturned a job's plan, if nobody has read on from it yet. */
  private surprise: { pass: Pass<Found, Facts>; split: number } | undefined;
  /** Whether the evidence has outgrown the types, or leaves a doubt about how to read a column. */
  private isInDoubt = false;
  /** Whether a fault has been found that ends the read. */
  private isBlocked = false;

  /** `key` stands for the file's version and the options of the read. */
  constructor(
    readonly reader: SplitReader<Evidence, Types, Found, Facts, Shared>,
    private readonly key: string,
  ) {
    this.findings = new Findings(reader);
    this.history = new TypeHistory(reader);
    this.findings.onConfirmed = (split, known, found) => {
      const { evidence, confirmed } = this.findings;
      this.isBlocked ||= this.blocks(split);
      if (split === 0 && this.expectedRows === 0) this.expectedRows = this.estimateRows();
      if (fingerprint(evidence) === fingerprint(known)) return;
      this.history.noteChanges(known, evidence, found, confirmed[split]!);
      this.isInDoubt ||= this.castsDoubt(evidence);
    };
  }

  /** Changes with whatever a job is planned with. */
  get planKey(): string {
    return `${this.findings.typesKey} ${this.findings.corrections}`;
  }

  get bytes(): number {
    return sumOf(this.findings.splits.map(({ from, to }) => to - from));
  }

  overturns(planKey: string): boolean {
    return this.isBlocked || this.isInDoubt || planKey !== this.planKey;
  }

  /**
   * Reads as much as it takes to plan a job, which is usually the `start`. Final `types` need all of the file, and the
   * exact `rows` need it again if the types changed.
   */
  async settle(planner: Planner, extent: 'start' | 'types' | 'rows'): Promise<void> {
    const needsRows = extent === 'rows';
    const { findings, reader, surprise } = this;
    const { length } = findings.splits;
    const pass = findings.passFor(undefined);
    this.surprise = undefined;
    if (surprise) await this.survey(planner, surprise.pass, (split) => split < READ_ON_FACTOR * (surprise.split + 1));
    for (let end = extent === 'start' ? 1 : length; ; end *= READ_ON_FACTOR) {
      await this.survey(planner, pass, (split) => split < end, needsRows);
      findings.adoptTypes();
      this.isBlocked = findings.splits.some((_, split) => this.blocks(split));
      this.isInDoubt = this.castsDoubt(findings.evidence);
      if (this.isBlocked) this.reportFaults(SILENT);
      if (this.isInDoubt && findings.isChecked()) reader.review(SILENT, findings.evidence, findings.types);
      const isEnough = extent === 'start' ? pass.done.has(0) : findings.isChecked() && (!needsRows || findings.whole());
      if (isEnough && !this.isInDoubt) return;
    }
  }

  /** Reads the splits in front of those that a job read out of order, whose starts are not confirmed until then. */
  async closeGaps(planner: Planner): Promise<void> {
    const { splits, passes } = this.findings;
    for (const pass of passes.values()) {
      const lastWaiting = new Map([...pass.waiting.keys()].sort((a, b) => a - b).map((i) => [splits[i].part, i]));
      await this.survey(planner, pass, (split) => split < (lastWaiting.get(splits[split].part) ?? 0));
    }
  }

  /** The rows, in blocks that nothing has computed yet. */
  parse(planner: Planner, kept: Columns, { types, typesKey, planKey }: PlannedWith<Types>): Dataset<Batch> {
    const { findings, reader } = this;
    const checked = kept && reader.columnsToCheck(findings.evidence, kept);
    const pass = findings.passFor(checked);
    const share = kept ? kept.length / reader.columnsOf(findings.evidence, types).length : 1;
    return planner.dataset({
      name: `Parse ${reader.input.name}`,
      task: reader.task,
      // Blocks are checked only as they are made, so those of a read that skips bad rows must not serve one that fails.
      shared: { ...reader.sharedFor(types, { kept, checked }), checkedFor: this.key },
      partitions: findings.splits.map((_, split) => findings.inputOf(split)),
      retention: 'kept',
      expectedBytes: this.bytes * share,
      check: (split, { report }) => {
        const wasOverturned = this.overturns(planKey);
        findings.add(pass, split, report, typesKey);
        // A report that waits for an earlier one does not count yet, but its rows could already be used.
        if (pass.waiting.has(split))
          this.isInDoubt ||= this.castsDoubt(reader.merge(findings.evidence, report.found, 0));
        if (!this.overturns(planKey) && !report.isRefused) return;
        if (!wasOverturned) this.surprise = { pass, split };
        throw new Overturned(`${reader.input.name} is not as its first rows suggested.`);
      },
    });
  }

  reportFaults(job: Pick<Job, 'notify'>): void {
    const { findings, reader } = this;
    const faults = findings.faults();
    // Splits after a failing one may or may not have been read, so their bad rows are not counted.
    const failing = faults.findIndex(({ faults: { fatal, badRowCount } }) => fatal || (this.failsFast && badRowCount));
    const counted = failing < 0 ? faults : faults.slice(0, failing + 1);
    reportFaults(
      job,
      reader.input.name,
      counted,
      reader.settings.mode,
      'line',
      counted.length < findings.splits.length,
    );
  }

  private get failsFast(): boolean {
    return (this.reader.settings.mode ?? 'failfast') === 'failfast';
  }

  private blocks(split: number): boolean {
    const faults = this.findings.confirmed[split]?.faults;
    return !!faults && (!!faults.fatal || (this.failsFast && faults.badRowCount > 0 && this.findings.isCurrent(split)));
  }

  private castsDoubt(evidence: Evidence): boolean {
    const types = this.reader.typesFor(evidence);
    if (fingerprint(types) !== this.findings.typesKey) return true;
    try {
      this.reader.review(SILENT, evidence, types);
      return false;
    } catch (error) {
      if (error instanceof KindlingError) return true;
      throw error;
    }
  }

  private estimateRows(): number {
    const [{ from }] = this.findings.splits;
    const { rows, next } = this.findings.confirmed[0]!;
    return Math.ceil((Math.max(1, rows) * this.bytes) / Math.max(1, next - from));
  }

  /** Reads the wanted splits that the pass has not seen, and keeps no rows. It stops at a fault that ends the read. */
  private async survey(
    planner: Planner,
    pass: Pass<Found, Facts>,
    isWanted: (split: number) => boolean,
    needsRows = false,
  ): Promise<void> {
    const { findings, reader } = this;
    const isUnread = (split: number): boolean =>
      isWanted(split) &&
      !pass.waiting.has(split) &&
      (!pass.done.has(split) || (needsRows && !findings.isCurrent(split)));
    while (!this.isBlocked) {
      const unread = [...findings.splits.keys()].filter(isUnread);
      if (unread.length === 0) return;
      const { types, typesKey } = findings;
      const dataset = planner.dataset({
        name: `Check the types of ${reader.input.name}`,
        task: reader.task,
        shared: reader.sharedFor(types, { kept: [], checked: pass.columns }),
        partitions: unread.map((split) => findings.inputOf(split)),
        retention: 'once',
        check: (partition, { report }) => {
          findings.add(pass, unread[partition], report, typesKey);
          if (this.isBlocked) throw new Overturned(`${reader.input.name} has a bad row.`);
        },
      });
      // Another job may have made the same blocks, whose reports then went to its own pass.
      const parsed = await planner.summarize(dataset).catch((error: unknown) => {
        if (this.isBlocked) return [];
        throw error;
      });
      parsed.forEach(
        ({ report }, i) => isUnread(unread[i]) && findings.add(pass, unread[i], report as never, typesKey),
      );
    }
  }
}

/** What a lowering of the file was made from. */
export interface PlannedWith<Types> {
  types: Types;
  typesKey: string;
  planKey: string;
}
