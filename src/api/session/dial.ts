import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { JobOrigin } from '../../engine/core/events/events.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { mapPlan, postOrder, withoutCheckpoints } from '../../engine/core/plan/traversal.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { graphFromEdges } from '../../engine/graph/operators/build.ts';
import type { GraphPlan } from '../../engine/graph/graph.ts';
import type { RddPlan } from '../../engine/rdd/lowered.ts';
import { reshape } from '../../engine/rdd/narrow.ts';
import { keyOfSource, type DialSetting, type SourceName } from '../../engine/sampling/dial-setting.ts';
import { withoutLoneVertices } from '../../engine/sampling/graph.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { sampleGraphSource, sampleTableSource } from '../../engine/sampling/source.ts';
import { readGraph } from '../../io/files/graphs/read-graph.ts';
import { textFile } from '../../io/files/text-file.ts';
import type { SampleOutput } from '../outputs/output.ts';
import { sourceReadBy, SampleNamespace } from './sample-namespace.ts';

/** An unlikely seed, since a notebook's split with the same seed would get rows on one side only. */
const DIAL_SEED = 0x5d1a1c0f;

interface DialHooks {
  notify(message: string, origin?: JobOrigin): void;
  /** Marks a run's results as coming from a sample. */
  mark(mark: SampleOutput, origin?: JobOrigin): void;
}

/** Wraps `plan` in a new node. That node takes over its id, since columns and pins refer to it. */
function wrapNode<Lowered>(plan: Plan, wrap: (input: Plan<Lowered>) => Plan): Plan {
  const { id, site, cached } = plan;
  return { ...wrap({ ...plan, id: -id, cached: false } as Plan<Lowered>), id, site, cached };
}

/**
 * The kernel's side of the sample dial. The plans that cells hold are always of full size. An action's plan is
 * rewritten on its way to the driver, to sample the source and to read and write under the sample's names.
 */
export class Dial {
  /** Undefined at full size. */
  setting: DialSetting | undefined;
  private dialNamespace: SampleNamespace | undefined;
  private readonly trialNamespaces: SampleNamespace[] = [];
  private readonly exempt = new WeakSet<Plan>();
  private announcingCell: JobOrigin['cell'];
  /** The setting's source or, if it has none, the first that a job reads. */
  private source: DialSetting['source'];

  constructor(
    private readonly engine: EngineClient,
    private readonly hooks: DialHooks,
  ) {}

  /** The namespace for writes. Undefined at full size. */
  get namespace(): SampleNamespace | undefined {
    return this.trialNamespaces.at(-1) ?? this.dialNamespace;
  }

  /** Called before each run of a cell. */
  turnTo(setting: DialSetting | undefined): void {
    const isNew = fingerprint(setting) !== fingerprint(this.setting);
    if (isNew) [this.announcingCell, this.source] = [undefined, setting?.source];
    this.setting = setting;
    this.dialNamespace =
      setting && new SampleNamespace(this.engine, setting.fraction, (message) => this.hooks.notify(message));
    this.trialNamespaces.length = 0;
    if (!setting || setting.source || !isNew) return;
    this.hooks.notify(
      'The notebook names no file or saved table that exists, so the first that a job reads is sampled, if any. ' +
        'Generated data is not.',
    );
  }

  mark(origin?: JobOrigin): void {
    const { setting } = this;
    if (setting) this.hooks.mark({ kind: 'sample', fraction: setting.fraction, source: this.source?.name }, origin);
  }

  /** Whether the dial samples anything that the plan reads. */
  async reaches(plan: Plan): Promise<boolean> {
    await this.findSource(plan);
    return postOrder([withoutCheckpoints(plan)]).some((node) => this.isSource(node));
  }

  /** A copy of the plan that the dial leaves at full size. */
  atFullSize<Lowered>(plan: Plan<Lowered>): Promise<Plan<Lowered>> {
    return mapPlan(plan, (copy) => {
      this.exempt.add(copy);
      return copy;
    }) as Promise<Plan<Lowered>>;
  }

  /** Redirects the writes of a trial on this fraction of the full data to a scratch namespace. */
  async duringTrial<T>(fraction: number, work: () => T | Promise<T>): Promise<T> {
    if (fraction === 1 && !this.namespace) return work();
    const namespace = new SampleNamespace(this.engine, fraction, () => {}, true);
    this.trialNamespaces.push(namespace);
    try {
      return await work();
    } finally {
      if (this.trialNamespaces.includes(namespace))
        this.trialNamespaces.splice(this.trialNamespaces.indexOf(namespace), 1);
    }
  }

  /** Returns the plan to submit in place of `action`. */
  async rewrite(action: Plan, origin: JobOrigin): Promise<Plan> {
    const namespaces = [...new Set([this.namespace, this.dialNamespace])].filter(
      (namespace) => namespace !== undefined,
    );
    const sampled = new Set<Plan>();
    await this.findSource(action);
    const rewritten = await mapPlan(action, async (copy, original) => {
      if (this.exempt.has(original)) return copy;
      let changed: Plan | undefined;
      for (const namespace of namespaces) changed ??= await namespace.redirect(copy);
      if (changed) this.notifyRedirect(sourceReadBy(copy), sourceReadBy(changed), origin);
      if (!changed && this.isSource(original)) changed = this.sample(copy, origin);
      if (graphFromEdges.matches(copy) && copy.inputs.length > 1 && sampled.has(copy.inputs[0])) {
        changed = wrapNode(copy, (graph: GraphPlan) =>
          withoutLoneVertices([graph], { keep: this.setting?.keep ?? [] }),
        );
      }
      if (changed || copy.inputs.some((input) => sampled.has(input))) sampled.add(changed ?? copy);
      return changed ?? copy;
    });
    if (sampled.size > 0 || (await this.reaches(action))) this.mark(origin);
    return rewritten;
  }

  /** If the notebook's text names no source, picks the largest file that this plan reads, or else a saved table. */
  private async findSource(plan: Plan): Promise<void> {
    const { setting, dialNamespace } = this;
    if (!dialNamespace || this.source) return;
    const nodes = postOrder([plan], { rightToLeft: true });
    const edges = nodes.flatMap((node) => (graphFromEdges.matches(node) ? postOrder([node.inputs[0]]) : []));
    let largest: { source: DialSetting['source']; size: number } | undefined;
    for (const node of nodes) {
      const read = sourceReadBy(node);
      if (!read || (await dialNamespace.redirect(node))) continue;
      const size = read.kind === 'file' ? (await this.engine.manager.openFile(read.name).catch(() => {}))?.size : 0;
      if (size === undefined || size <= (largest?.size ?? -1)) continue;
      largest = { source: { ...read, usedAs: edges.includes(node) ? 'graph' : undefined }, size };
    }
    if (setting === this.setting) this.source ??= largest?.source;
  }

  /** The sample's version may be older than the full one, so the user is always told when it is read. */
  private notifyRedirect(asked: SourceName | undefined, read: SourceName | undefined, origin: JobOrigin): void {
    if (asked?.name !== read?.name) this.hooks.notify(`"${asked!.name}" is read from "${read!.name}".`, origin);
  }

  private isSource(plan: Plan): boolean {
    const [read, source] = [sourceReadBy(plan), this.source];
    return !!read && !!source && keyOfSource(read) === keyOfSource(source) && !this.exempt.has(plan);
  }

  private sample(reader: Plan, { cell }: JobOrigin): Plan {
    const { fraction, keep } = this.setting!;
    const { source } = this;
    if (textFile.matches(reader)) {
      const step = { kind: 'sample', seed: DIAL_SEED, low: 0, high: fraction } as const;
      return wrapNode(reader, (lines) => reshape([lines as RddPlan], { method: 'sample', step }));
    }
    const isFirst = cell !== undefined && cell === (this.announcingCell ??= cell);
    const announcement = isFirst ? `The ${percentOf(fraction)} sample takes "${source!.name}"` : undefined;
    const sampling = { fraction, keep, seed: DIAL_SEED, announcement, usedAs: source!.usedAs, roles: source!.roles };
    if (readGraph.matches(reader)) return wrapNode(reader, (graph: GraphPlan) => sampleGraphSource([graph], sampling));
    return wrapNode(reader, (table: Plan<Table>) => sampleTableSource([table], sampling));
  }
}
