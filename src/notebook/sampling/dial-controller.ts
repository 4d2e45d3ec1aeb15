import * as v from 'valibot';
import { hasLabel, type ChoicesByKey } from '../../api/session/choices.ts';
import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { checkArgument } from '../../engine/core/common/options.ts';
import { isUrl } from '../../engine/core/host/download.ts';
import type { FileStore } from '../../engine/core/host/host.ts';
import { holdsOnlyVertices, inputsAmong, IS_FRACTION } from '../../engine/sampling/dial-setting.ts';
import { isSame, STORED_KINDS } from '../../engine/sampling/dial-setting.ts';
import type { DialReport, DialSetting, StoredName, StoredUse } from '../../engine/sampling/dial-setting.ts';
import { fractionInName, sampleFileName, sampleName } from '../../engine/sampling/sample-names.ts';
import type { TableInfo } from '../../io/tables/catalog/overview.ts';
import type { Cell } from '../cell.ts';
import type { Lookahead } from './expectations.ts';
import type { NamedIds } from './named-ids.ts';

/** What the user asks of the sample dial. */
export interface DialPosition {
  /** 1 is the full data. */
  fraction: number;
  /** The name of a file or a saved table. By default the largest that the notebook reads. */
  source?: string;
}

/** A possible source. */
export type Candidate = StoredName & { bytes?: number };

export interface DialContext {
  files: FileStore;
  tables(): Promise<TableInfo[]>;
  /** What each cell's controls are set to. */
  choices: ReadonlyMap<string, ChoicesByKey>;
  /** Has the kernel read the cells. The caller must validate the reply. */
  readForDial(cells: Cell[]): Promise<unknown>;
}

const READING = v.object({
  ids: v.array(v.string()),
  controls: v.array(v.object({ cell: v.string(), label: v.optional(v.string()), start: v.optional(v.string()) })),
  lookahead: v.array(
    v.object({
      reads: v.array(v.object({ kind: v.picklist(STORED_KINDS), name: v.string() })),
      mayRedraw: v.boolean(),
    }),
  ),
});

/** The sample dial on the main thread. It keeps what the cells' plans have shown, which outlasts a kernel. */
export class DialController {
  /** What the current cells ran under. Undefined on the full data. */
  private setting: Pick<DialSetting, 'fraction' | 'source' | 'keep'> | undefined;
  private resolvedFor: string | undefined;
  /** Each cell's uses, with the text that it had when it ran, and whether that text has run to its end. */
  private readonly usesByCell = new Map<string, { text: string; uses: StoredUse[]; isComplete: boolean }>();
  private lookahead = new Map<string, Lookahead | undefined>();
  /** Present from a redraw until the next request. No use is forgotten meanwhile, so that redraws come to an end. */
  private redraw: DialReport['redraw'];

  constructor(
    public position: DialPosition,
    private readonly context: DialContext,
  ) {}

  /** What the dial can sample, largest first. A URL is not measured, and comes last. */
  async candidates(cells: readonly Cell[]): Promise<Candidate[]> {
    await this.read(cells);
    const uses = this.usesIn(cells);
    const inputs = (await inputsAmong(uses)).filter(
      (input) => input.as === 'read' && fractionInName(input.name) === undefined && !holdsOnlyVertices(input, uses),
    );
    return this.measure(inputs, { fetchesUrls: false });
  }

  get isResolved(): boolean {
    return this.resolvedFor !== undefined;
  }

  /** Whether the results so far may well be given up, since a cell that has yet to run could call for another sample. */
  isProvisional(cells: readonly Cell[]): boolean {
    return this.position.fraction < 1 && cells.some((cell) => this.lookaheadOf(cell)?.mayRedraw);
  }

  /** Sets the position, and returns whether that changes the data. */
  turnTo({ fraction, source }: DialPosition): boolean {
    checkArgument('The fraction of the sample dial', fraction, IS_FRACTION);
    const before = this.position;
    this.position = { fraction, source };
    this.invalidate();
    return fraction !== before.fraction || (fraction < 1 && source !== before.source);
  }

  /** Makes the next `resolve` look for the chosen source again. */
  invalidate(): void {
    this.resolvedFor = undefined;
    this.redraw = undefined;
  }

  /** Reads the notebook as it stands, and returns whether its sample has changed. It throws if the source is missing. */
  async resolve(cells: readonly Cell[]): Promise<boolean> {
    const { position, setting: before } = this;
    const { choices } = this.context;
    const asWritten = cells.map(({ id, source }) => [source, [...(choices.get(id) ?? [])]]);
    const state = position.fraction < 1 ? fingerprint([position, asWritten]) : '';
    if (state === this.resolvedFor) return false;
    const { fraction } = position;
    const setting =
      fraction < 1
        ? { fraction, keep: await this.idsToKeep(cells), source: await this.chosenSource(cells) }
        : undefined;
    if (position !== this.position) return this.resolve(cells);
    [this.setting, this.resolvedFor] = [setting, state];
    return before?.fraction === fraction && fingerprint(before) !== fingerprint(setting);
  }

  /** For the next run of a cell. Undefined on the full data. */
  settingFor(cells: readonly Cell[]): DialSetting | undefined {
    return this.setting && { ...this.setting, uses: this.usesIn(cells), leftovers: this.redraw?.leftovers ?? [] };
  }

  /** A run that ended early has shown only some of its cell's uses, so the earlier ones are kept too. */
  learn(cell: Cell, { uses, redraw }: DialReport, { isComplete }: { isComplete: boolean }): void {
    this.redraw = redraw ?? this.redraw;
    const all = isComplete && !this.redraw ? uses : [...this.shownBy(cell), ...uses];
    const distinct = new Map(all.map((use) => [fingerprint(use), use]));
    this.usesByCell.set(cell.id, {
      text: cell.source,
      uses: [...distinct.values()],
      isComplete: isComplete || this.hasRun(cell),
    });
  }

  private hasRun({ id, source }: Cell): boolean {
    const last = this.usesByCell.get(id);
    return last?.text === source && last.isComplete;
  }

  /** Undefined once the cell's plans are known. */
  private lookaheadOf(cell: Cell): Lookahead | undefined {
    return this.hasRun(cell) ? undefined : this.lookahead.get(cell.id);
  }

  private usesIn(cells: readonly Cell[]): StoredUse[] {
    return cells.flatMap((cell) => [
      ...this.shownBy(cell),
      ...(this.lookaheadOf(cell)?.reads ?? []).map((source) => ({ ...source, as: 'read' as const })),
    ]);
  }

  /** An edited cell is taken to do what it did, until it has run again, unless the edit took out the name. */
  private shownBy({ id, source }: Cell): StoredUse[] {
    const { text, uses = [] } = this.usesByCell.get(id) ?? {};
    return uses.filter(({ as, name }) => text === source || as !== 'read' || source.includes(name));
  }

  private async read(cells: readonly Cell[]): Promise<NamedIds> {
    const sent = await this.context.readForDial([...cells]);
    const { lookahead, ...named } = v.is(READING, sent) ? sent : { ids: [], controls: [], lookahead: [] };
    this.lookahead = new Map(cells.map(({ id }, i) => [id, lookahead[i]]));
    return named;
  }

  private async idsToKeep(cells: readonly Cell[]): Promise<string[]> {
    const { ids, controls } = await this.read(cells);
    const chosen = controls.flatMap((control) => this.idsChosenIn(control));
    return [...new Set([...ids, ...chosen, ...controls.flatMap(({ start }) => start ?? [])])].sort();
  }

  private idsChosenIn({ cell, label }: NamedIds['controls'][number]): string[] {
    return [...(this.context.choices.get(cell) ?? [])]
      .filter(([key, value]) => typeof value !== 'boolean' && (label === undefined || hasLabel(key, label)))
      .flatMap(([, value]) => (Array.isArray(value) ? value.map(([item]) => item) : String(value)));
  }

  private async chosenSource(cells: readonly Cell[]): Promise<StoredName | undefined> {
    const { source: name } = this.position;
    if (name === undefined) return undefined;
    const meanings = (['file', 'table'] as const).map((kind) => ({ kind, name }));
    const [largest] = await this.measure(meanings, { fetchesUrls: true });
    if (largest) return { kind: largest.kind, name };
    const known = [...(await this.candidates(cells)), ...(await this.context.tables().catch(() => []))];
    // Only the file store knows the names of the files that no cell has read yet.
    const nearFile = await this.context.files.open(name).then(
      () => undefined,
      (error: Error) => /Did you mean .*/.exec(error.message)?.[0],
    );
    const names = [...new Set(known.map((other) => other.name))].filter((other) => fractionInName(other) === undefined);
    const advice = nearFile ?? (names.length > 0 ? suggest(name, names) : 'Check its name.');
    throw new KindlingError(`There is no file or saved table "${name}" to sample. ${advice}`);
  }

  /** The sources that exist, largest first. One that exists only as a sample counts at its estimated full size. */
  private async measure(sources: StoredName[], { fetchesUrls }: { fetchesUrls: boolean }): Promise<Candidate[]> {
    const { fraction } = this.position;
    const { files } = this.context;
    const tables = sources.some(({ kind }) => kind === 'table') ? await this.context.tables().catch(() => []) : [];
    const sizeOf = async (source: StoredName): Promise<number | undefined> =>
      source.kind === 'table'
        ? tables.find(({ name }) => isSame({ kind: 'table', name }, source))?.bytes
        : (await files.open(source.name).catch(() => undefined))?.size;
    const measured = sources.map(async ({ kind, name }): Promise<Candidate[]> => {
      if (isUrl(name) && !fetchesUrls) return [{ kind, name }];
      const sampled = { kind, name: (kind === 'file' ? sampleFileName : sampleName)(name, fraction) };
      const bytes = (await sizeOf({ kind, name })) ?? (isUrl(name) ? NaN : ((await sizeOf(sampled)) ?? NaN) / fraction);
      return Number.isNaN(bytes) ? [] : [{ kind, name, bytes }];
    });
    return (await Promise.all(measured)).flat().sort((a, b) => (b.bytes ?? -1) - (a.bytes ?? -1));
  }
}
