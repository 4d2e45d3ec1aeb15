import * as v from 'valibot';
import { hasLabel, type ChoicesByKey } from '../../api/session/choices.ts';
import type { SampleOutput } from '../../api/outputs/output.ts';
import { sampleFileName, sampleName, isSampleName } from '../../engine/sampling/sample-names.ts';
import { IS_FRACTION, keyOfSource, type DialSetting, type SourceName } from '../../engine/sampling/dial-setting.ts';
import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { isUrl } from '../../engine/core/host/download.ts';
import type { FileStore } from '../../engine/core/host/host.ts';
import { checkArgument } from '../../engine/core/common/options.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { TableInfo } from '../../io/tables/catalog/overview.ts';
import type { Cell } from '../cell.ts';
import type { DataUsage } from './data-usage.ts';

/** What the user asks of the sample dial. */
export interface DialPosition {
  /** 1 is the full data. */
  fraction: number;
  /** The name of a file or a saved table. By default the largest that the notebook reads. */
  source?: string;
}

/** A possible source. One with `isComputed` was read but is not named in the text, so is sampled only if chosen. */
export type Candidate = DataUsage['sources'][number] & { bytes?: number; isComputed?: boolean };

export interface DialContext {
  files: FileStore;
  tables(): Promise<TableInfo[]>;
  /** What each cell's controls are set to. */
  choices: ReadonlyMap<string, ChoicesByKey>;
  /** The names that jobs have opened, among them those that the notebook computes. */
  filesRead(): string[];
  /** Has the kernel analyse the cells. The caller must validate the reply. */
  analyzeDataUsage(cells: Cell[]): Promise<unknown>;
}

const texts = v.array(v.string());
const DATA_USAGE = v.object({
  ids: texts,
  controls: v.array(v.object({ cell: v.string(), label: v.optional(v.string()), start: v.optional(v.string()) })),
  sources: v.array(
    v.object({
      kind: v.picklist(['file', 'table']),
      name: v.string(),
      usedAs: v.optional(v.picklist(['graph', 'ratings'])),
      roles: v.optional(v.record(v.string(), texts)),
    }),
  ),
});

/** The sample dial on the main thread: it works out what the user's position means for the notebook as it stands. */
export class DialController {
  /** The setting that the current cells ran under. Undefined on the full data. */
  setting: DialSetting | undefined;
  private resolvedFor: string | undefined;

  constructor(
    public position: DialPosition,
    private readonly context: DialContext,
  ) {}

  get mark(): SampleOutput | undefined {
    return this.setting && { kind: 'sample', fraction: this.setting.fraction, source: this.setting.source?.name };
  }

  /** What the dial can sample, largest first. A URL is not fetched to be measured, so it comes last. */
  async candidates(cells: readonly Cell[]): Promise<Candidate[]> {
    const { sources } = await this.analyzeDataUsage(cells);
    const others = [...new Set(this.context.filesRead())]
      .map((name) => ({ kind: 'file', name, isComputed: true }) as const)
      .filter((read) => !isSampleName(read.name) && !sources.some((named) => keyOfSource(named) === keyOfSource(read)));
    return this.measure([...sources, ...others], { fetchesUrls: false });
  }

  get isResolved(): boolean {
    return this.resolvedFor !== undefined;
  }

  /** Sets the position, and returns whether that changes the data. */
  turnTo({ fraction, source }: DialPosition): boolean {
    checkArgument('The fraction of the sample dial', fraction, IS_FRACTION);
    const before = this.position;
    this.position = { fraction, source };
    this.invalidate();
    return fraction !== before.fraction || (fraction < 1 && source !== before.source);
  }

  /** Makes the next `resolve` measure the sources again. */
  invalidate(): void {
    this.resolvedFor = undefined;
  }

  /** Updates `setting`, and returns which results became stale. It throws if the chosen source does not exist. */
  async resolve(cells: readonly Cell[]): Promise<'all' | 'sampled' | 'none'> {
    const { position, setting: before } = this;
    const { choices } = this.context;
    const asWritten = cells.map(({ id, source }) => [source, [...(choices.get(id) ?? [])]]);
    const state = position.fraction < 1 ? fingerprint([position, asWritten]) : '';
    if (state === this.resolvedFor) return 'none';
    const setting = position.fraction < 1 ? await this.settingFor(cells, position) : undefined;
    if (position !== this.position) return this.resolve(cells);
    [this.setting, this.resolvedFor] = [setting, state];
    const identify = (of?: DialSetting): string => `${of?.fraction} ${of?.source && keyOfSource(of.source)}`;
    if (before && identify(before) !== identify(setting)) return 'all';
    return !before || fingerprint(before) === fingerprint(setting) ? 'none' : 'sampled';
  }

  private async settingFor(cells: readonly Cell[], { fraction, source: name }: DialPosition): Promise<DialSetting> {
    const { sources, ids, controls } = await this.analyzeDataUsage(cells);
    const keep = [
      ...new Set([
        ...ids,
        ...controls.flatMap((control) => this.idsChosenIn(control)),
        ...controls.flatMap(({ start }) => start ?? []),
      ]),
    ].sort();
    // A chosen source need not appear in the text, since the notebook may compute its name.
    const named = name === undefined ? [] : (['file', 'table'] as const).map((kind) => ({ kind, name }));
    const wanted = named.map((one) => sources.find((other) => keyOfSource(other) === keyOfSource(one)) ?? one);
    const [largest] = await this.measure(name === undefined ? sources : wanted, { fetchesUrls: true });
    if (largest) return { fraction, keep, source: withoutSize(largest) };
    if (name === undefined) return { fraction, keep };
    const known = (await this.candidates(cells)).map((candidate) => candidate.name);
    throw new KindlingError(`There is no file or saved table "${name}" to sample. ${suggest(name, known)}`);
  }

  private idsChosenIn({ cell, label }: DataUsage['controls'][number]): string[] {
    return [...(this.context.choices.get(cell) ?? [])]
      .filter(([key, value]) => typeof value !== 'boolean' && (label === undefined || hasLabel(key, label)))
      .flatMap(([, value]) => (Array.isArray(value) ? value.map(([item]) => item) : String(value)));
  }

  private async analyzeDataUsage(cells: readonly Cell[]): Promise<DataUsage> {
    const sent = await this.context.analyzeDataUsage([...cells]);
    return v.is(DATA_USAGE, sent) ? sent : { sources: [], ids: [], controls: [] };
  }

  /** The sources that exist, largest first. One that exists only as a sample counts at its estimated full size. */
  private async measure(sources: Candidate[], { fetchesUrls }: { fetchesUrls: boolean }): Promise<Candidate[]> {
    const { fraction } = this.position;
    const { files } = this.context;
    const tables = sources.some(({ kind }) => kind === 'table') ? await this.context.tables().catch(() => []) : [];
    const sizeOf = async (source: SourceName): Promise<number | undefined> =>
      source.kind === 'table'
        ? tables.find(({ name }) => keyOfSource({ kind: 'table', name }) === keyOfSource(source))?.bytes
        : (await files.open(source.name).catch(() => undefined))?.size;
    const measured = sources.map(async (source): Promise<Candidate[]> => {
      const { kind, name } = source;
      if (isUrl(name) && !fetchesUrls) return [source];
      const sampled = { kind, name: (kind === 'file' ? sampleFileName : sampleName)(name, fraction) };
      const bytes = (await sizeOf(source)) ?? (isUrl(name) ? NaN : ((await sizeOf(sampled)) ?? NaN) / fraction);
      return Number.isNaN(bytes) ? [] : [{ ...source, bytes }];
    });
    return (await Promise.all(measured)).flat().sort((a, b) => (b.bytes ?? -1) - (a.bytes ?? -1));
  }
}

function withoutSize({ kind, name, usedAs, roles }: Candidate): DialSetting['source'] {
  return { kind, name, usedAs, roles };
}
