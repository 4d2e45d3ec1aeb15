import { CancelledError } from '../../engine/core/common/errors.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { JobOrigin } from '../../engine/core/events/events.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { GraphPlan } from '../../engine/graph/graph.ts';
import type { RddPlan } from '../../engine/rdd/lowered.ts';
import { reshape } from '../../engine/rdd/narrow.ts';
import { isSame, usageOf } from '../../engine/sampling/dial-setting.ts';
import type { DialSetting, StoredName, StoredUse } from '../../engine/sampling/dial-setting.ts';
import { withoutLoneVertices } from '../../engine/sampling/graph.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { areSampledAlike, sampleTableSource, type Usage } from '../../engine/sampling/source.ts';
import { readGraph } from '../../io/files/graphs/read-graph.ts';
import { sampleGraphFile } from '../../io/files/graphs/sample-graph-file.ts';
import { textFile } from '../../io/files/text/text-file.ts';
import { wholeFiles } from '../../io/files/text/whole-files.ts';
import { DialNamespace } from './sample-namespace.ts';
import type { SampleRecords } from './sample-records.ts';
import { largestSource } from './source-choice.ts';

/** An unlikely seed, since a notebook's split with the same seed would get rows on one side only. */
const DIAL_SEED = 0x5d1a1c0f;

export interface SamplerHooks {
  /** Runs a job as it is, and gives its small result. */
  ask<T>(action: Plan<T>): Promise<T>;
  /** Whether the cells can be run again on another sample. An export's cannot, and it keeps none of their values. */
  canRedraw(): boolean;
  memoryBudget(): Promise<number>;
}

/** Wraps `plan` in a new node. That node takes over its id, since columns and pins refer to it. */
function wrapNode<Lowered>(plan: Plan, wrap: (input: Plan<Lowered>) => Plan): Plan {
  const { id, site, cached } = plan;
  return { ...wrap({ ...plan, id: -id, cached: false } as Plan<Lowered>), id, site, cached };
}

/** The one sample that a kernel draws at one position of the dial: of which source, and by what method. */
export class SourceSampler {
  readonly namespace: DialNamespace;
  /** Undefined until an action reads something that can be sampled. */
  source: StoredName | undefined;
  /** Why this sample has to be given up, once it has. No further action runs. */
  redrawReason: string | undefined;
  private usage: Usage = {};
  /** As it was when the source was chosen. */
  private memoryBudget: number | undefined;
  /** A reader of the source as a table, once one has been sampled. */
  private tableReader: Plan<Table> | undefined;
  private announcingCell: JobOrigin['cell'];
  private latest: { state: string; choice: Promise<void> } | undefined;

  constructor(
    private readonly records: SampleRecords,
    private setting: DialSetting,
    private readonly hooks: SamplerHooks,
  ) {
    this.namespace = new DialNamespace(records, setting.fraction, setting.leftovers);
  }

  /** Takes the setting for the next run of a cell, unless it is for another sample. */
  continueWith(setting: DialSetting): boolean {
    const identify = ({ fraction, source }: DialSetting): string => fingerprint([fraction, source]);
    if (identify(setting) !== identify(this.setting)) return false;
    this.setting = setting;
    this.latest = undefined;
    return true;
  }

  /** Chooses by all that is known now. It throws if earlier actions were given another sample. */
  async choose(usesOfRun: readonly StoredUse[]): Promise<void> {
    const uses = [...this.setting.uses, ...usesOfRun];
    const state = fingerprint(uses);
    if (this.latest?.state !== state) {
      const update = (): Promise<void> => this.update(uses);
      this.latest = { state, choice: Promise.resolve(this.latest?.choice).then(update, update) };
    }
    await this.latest.choice;
    if (this.redrawReason) throw new CancelledError();
  }

  sample(reader: Plan, { cell }: JobOrigin): Plan {
    const { fraction, keep } = this.setting;
    if (textFile.matches(reader) || wholeFiles.matches(reader)) {
      const step = { kind: 'sample', seed: DIAL_SEED, low: 0, high: fraction } as const;
      return wrapNode(reader, (lines) => reshape([lines as RddPlan], { method: 'sample', step }));
    }
    const isFirst = cell !== undefined && cell === (this.announcingCell ??= cell);
    const announcement = isFirst ? `The ${percentOf(fraction)} sample takes "${this.source!.name}"` : undefined;
    const sampling = { fraction, keep, seed: DIAL_SEED, announcement, memoryBudget: this.memoryBudget, ...this.usage };
    if (readGraph.matches(reader)) return wrapNode(reader, (graph: GraphPlan) => sampleGraphFile([graph], sampling));
    this.tableReader = { ...reader, cached: false } as Plan<Table>;
    return wrapNode(reader, (table: Plan<Table>) => sampleTableSource([table], sampling));
  }

  /** For a graph of sampled edges and a full table of vertices. */
  dropLoneVertices(graph: Plan): Plan {
    return wrapNode(graph, (input: GraphPlan) => withoutLoneVertices([input], { keep: this.setting.keep }));
  }

  private async update(uses: StoredUse[]): Promise<void> {
    const { records, namespace } = this;
    const source = this.setting.source ?? (await largestSource(uses, { records, namespace }));
    if (!source || this.redrawReason) return;
    this.memoryBudget ??= await this.hooks.memoryBudget();
    const usage = usageOf(source, uses);
    const change = await this.describeChange(source, usage);
    if (change && this.hooks.canRedraw()) {
      this.redrawReason = `${change} The cells run again from the top, so that all of them use one sample.`;
      return;
    }
    if (change) [this.tableReader, this.announcingCell] = [undefined, undefined];
    if (change || !this.source) this.source = source;
    this.usage = usage;
  }

  private async describeChange(source: StoredName, usage: Usage): Promise<string | undefined> {
    const { source: drawn, tableReader } = this;
    if (drawn && !isSame(drawn, source)) return `The source to sample is "${source.name}", and not "${drawn.name}".`;
    if (!tableReader || fingerprint(usage) === fingerprint(this.usage)) return undefined;
    // A reader that fails has given no sample to differ from.
    if (await this.hooks.ask(areSampledAlike([tableReader], [this.usage, usage])).catch(() => true)) return undefined;
    const how = { graph: 'as a graph', ratings: 'by user', other: 'in another way' }[usage.usedAs ?? 'other'];
    return `As the notebook uses "${source.name}", it has to be sampled ${how}.`;
  }
}
