import { saveModel } from '../../algorithms/recommend/persistence/save.ts';
import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import { isUrl } from '../../engine/core/host/download.ts';
import { checkWritable, SAMPLES_PREFIX } from '../../engine/core/host/host.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { SourceName } from '../../engine/sampling/dial-setting.ts';
import { sampleName, percentOf, sampleFileName } from '../../engine/sampling/sample-names.ts';
import { readGraph } from '../../io/files/graphs/read-graph.ts';
import { readRatings } from '../../io/files/read-ratings.ts';
import { readTable } from '../../io/files/read-table.ts';
import { textFile } from '../../io/files/text-file.ts';
import { foldName } from '../../io/tables/catalog/file-names.ts';
import { dropTable, checkTable, encodeTable, replicateTable } from '../../io/tables/operators/maintenance.ts';
import { openTable } from '../../io/tables/operators/open.ts';
import { saveTable } from '../../io/tables/operators/save.ts';
import type { StorageRequests } from '../../io/tables/service.ts';

/** The file or saved table that a plan node reads, if it is a reader. */
export function sourceReadBy(plan: Plan): SourceName | undefined {
  const readsFile = [readTable, readRatings, readGraph, textFile].some((reader) => reader.matches(plan));
  if (!readsFile && !openTable.matches(plan)) return undefined;
  return { kind: readsFile ? 'file' : 'table', name: (plan.options as { name: string }).name };
}

const READS_SAVED_NAME = [openTable, checkTable, encodeTable, replicateTable];

function withOptions(plan: Plan, changes: object): Plan {
  return { ...plan, options: { ...(plan.options as object), ...changes } };
}

/** The names under which one sample's results are written. A read that finds none falls back to the full result. */
export class SampleNamespace {
  /** A scratch namespace is for trials: each write silently overwrites the last. */
  constructor(
    private readonly engine: EngineClient,
    readonly fraction: number,
    private readonly notify: (message: string) => void,
    readonly isScratch = false,
  ) {}

  fileToWrite(name: string): string {
    checkWritable(name);
    return this.announce(name, sampleFileName(name, this.fraction));
  }

  /** For a table, a model or a collection. */
  nameToWrite(name: string): string {
    return this.announce(name, sampleName(name, this.fraction));
  }

  /** Returns the node with its names redirected here, or undefined if it reads and writes nothing here. */
  async redirect(plan: Plan): Promise<Plan | undefined> {
    const { name, mode } = Object(plan.options) as { name: string; mode?: string };
    if (saveTable.matches(plan) || saveModel.matches(plan)) {
      return withOptions(plan, { name: this.nameToWrite(name), mode: this.isScratch ? 'overwrite' : mode });
    }
    if (dropTable.matches(plan)) return withOptions(plan, { name: sampleName(name, this.fraction), ifExists: true });
    const readsSaved = READS_SAVED_NAME.some((operator) => operator.matches(plan));
    const found = readsSaved ? await this.findSaved(name) : sourceReadBy(plan) && (await this.findFile(name));
    const vertices = readGraph.matches(plan) && (await this.findFile(plan.options.vertices));
    if (!found && !vertices) return undefined;
    return withOptions(plan, { name: found ?? name, ...(vertices && { vertices }) });
  }

  /** The sample's name for a table or a model, if one was saved under it. */
  async findSaved(name: string): Promise<string | undefined> {
    const sampled = sampleName(name, this.fraction);
    const saved = await this.engine
      .service<StorageRequests>()
      .savedNames()
      .catch(() => []);
    return saved.map(foldName).includes(foldName(sampled)) ? sampled : undefined;
  }

  private async findFile(name: string | undefined): Promise<string | undefined> {
    if (name === undefined || isUrl(name) || name.startsWith(SAMPLES_PREFIX)) return undefined;
    const file = await this.engine.manager.openFile(sampleFileName(name, this.fraction)).catch(() => undefined);
    return file?.name;
  }

  private announce(name: string, sampled: string): string {
    if (!this.isScratch)
      this.notify(`On the ${percentOf(this.fraction)} sample, "${name}" is written as "${sampled}".`);
    return sampled;
  }
}
