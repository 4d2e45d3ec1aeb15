import { findAll } from '../../core/common/nested-values.ts';
import type { Block, Dataset, Lazy, Retention } from '../../core/driver/dataset.ts';
import type { Planner } from '../../core/driver/job.ts';
import { evenRanges, firstSizes } from '../../data/columns/partitioning.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { Attribute, Bound } from '../bound.ts';
import type { JoinTable } from '../kernels/join-table.ts';
import { dryRunPipeline, runPipeline, type Pipeline, type Sink, type Source, type Step } from '../kernels/pipeline.ts';
import { mergeShuffle, type ShuffleBatch } from '../kernels/shuffle.ts';
import { combinedBy, mayPileUp } from './combining.ts';
import { withBrackets } from './percentiles.ts';
import type { Physical } from './physical.ts';
import { stageOperators } from './stage-operators.ts';

type Blocks = readonly Block<Batch>[];

/** Every reader of a shuffle visits every map output. Past this many visits, the outputs are first merged into a few. */
const MAX_DIRECT_PIECES = 2 ** 16;
const MERGED_OUTPUTS = 32;

/** The nodes that run in the same task as `last`, from the one that supplies the rows. */
export function fusedWith(last: Physical): Physical[] {
  const nodes = [last];
  for (let node = last; node.kind === 'step' || node.kind === 'join'; nodes.push(node)) node = node.inputs[0];
  return nodes.reverse();
}

export function isWholeTable(plan: Physical): boolean {
  return plan.kind === 'scan' && plan.positions.length === plan.table.schema.length;
}

export function stageName(nodes: Physical[], ending?: string): string {
  const names = nodes.map((node, i) =>
    i > 0 ? node.name : node.kind === 'scan' ? `Scan ${node.detail.split(' [')[0]}` : `Read ${node.name.toLowerCase()}`,
  );
  const shown = names.filter((name, i) => name !== names[i - 1] && (name !== 'Project' || names.length === 2));
  return [...shown, ...(ending ? [ending] : [])].join(' → ');
}

function isUdf(part: object): part is Bound {
  return ['udf', 'python'].includes((part as Bound | Step).kind);
}

/** Turns a physical plan into datasets: one for each run of fused steps. */
export class StageBuilder {
  /** A plan may use one side of a join in several places, so a chain of them would double at each link. */
  private readonly builtSides = new Map<Physical, Lazy<JoinTable | ShuffleBatch[]>>();

  constructor(
    private readonly planner: Planner,
    private readonly isDryRun: boolean,
    private readonly timeZone: string,
  ) {}

  async blocksOf(plan: Physical, retention: Retention = 'job'): Promise<Blocks> {
    if (plan.kind === 'scan' && isWholeTable(plan)) return plan.table.partitions;
    if (plan.kind !== 'union') return (await this.stage(plan, { kind: 'batch' }, retention)).blocks;
    const blocks: Block<Batch>[] = [];
    for (const input of plan.inputs) blocks.push(...(await this.blocksOf(input, retention)));
    return blocks;
  }

  private async stage(last: Physical, sink: Sink, retention: Retention, ending?: Physical): Promise<Dataset<Batch>> {
    // Awaiting unwinds the stack, which a long chain of stages would otherwise overflow.
    await Promise.resolve();
    const nodes = fusedWith(last);
    const [first] = nodes;
    const { source, partitions } = await this.sourceOf(first);
    const steps: Lazy<Step>[] = [];
    if (first.kind === 'scan') {
      steps.push({
        kind: 'project',
        columns: first.layout.map((attribute, i): Attribute => ({ ...attribute, id: first.positions[i] })),
      });
    }
    for (const node of nodes) {
      if (node.kind === 'step') steps.push(await this.stepOf(node));
      if (node.kind !== 'join') continue;
      const [, side] = node.inputs;
      if (!this.builtSides.has(side)) this.builtSides.set(side, await this.builtSide(side));
      steps.push({ kind: 'join', spec: node.spec, build: this.builtSides.get(side)! });
    }
    const types = (first.kind === 'scan' ? first.table.schema : first.layout).map(({ type }) => type);
    const shared: Lazy<Pipeline> = { source, types, steps, sink, timeZone: this.timeZone };
    // A stage without a UDF uses the ordinary task even in a dry run, so that the real run can reuse its shuffle.
    const task = this.isDryRun && findAll(steps, isUdf).length > 0 ? dryRunPipeline : runPipeline;
    const described = { name: stageName(nodes, ending?.name), operators: stageOperators(nodes, ending) };
    return this.planner.dataset({ ...described, task, shared, partitions, retention });
  }

  private async stepOf({ step, inputs: [input] }: Extract<Physical, { kind: 'step' }>): Promise<Step> {
    if (step.kind !== 'aggregate') return step;
    const dryRun = new StageBuilder(this.planner, true, this.timeZone);
    return withBrackets(this.planner, step, input, (plan) => dryRun.blocksOf(plan, 'once'));
  }

  private async shuffleOutput(plan: Extract<Physical, { kind: 'shuffle' }>): Promise<Lazy<ShuffleBatch[]>> {
    const sink: Sink = { kind: 'shuffle', keys: plan.keys, partitions: plan.partitions, isById: plan.isById };
    if (mayPileUp(this.planner, plan)) return this.combined<ShuffleBatch>(plan, sink);
    const [input] = plan.inputs;
    const isDirect = input.partitions <= MERGED_OUTPUTS || input.partitions * plan.partitions <= MAX_DIRECT_PIECES;
    const maps = (await this.stage(input, sink, isDirect ? 'recent' : 'job', plan)) as Dataset<ShuffleBatch>;
    if (isDirect) return maps;
    return this.planner.dataset({
      name: 'Merge shuffle outputs',
      task: mergeShuffle,
      shared: { types: plan.layout.map(({ type }) => type), partitions: plan.partitions },
      partitions: evenRanges(maps.blocks.length, MERGED_OUTPUTS).map(({ start, end }) => maps.blocks.slice(start, end)),
      retention: 'recent',
    });
  }

  private async builtSide(plan: Physical): Promise<Lazy<JoinTable | ShuffleBatch[]>> {
    if (plan.kind === 'shuffle') return this.shuffleOutput(plan);
    const { keys, range } = plan as Extract<Physical, { kind: 'broadcast' }>;
    const sink: Sink = { kind: 'join table', keys, range };
    return (await this.stage(plan.inputs[0], sink, 'recent', plan)).blocks[0] as Block<JoinTable>;
  }

  private async sourceOf(plan: Physical): Promise<{ source: Lazy<Source>; partitions: Lazy<Batch[]>[] }> {
    const [input] = plan.inputs;
    const noBatches = Array.from({ length: plan.partitions }, () => []);
    if (plan.kind === 'shuffle')
      return { source: { kind: 'shuffle', maps: await this.shuffleOutput(plan) }, partitions: noBatches };
    if (plan.kind === 'range') {
      const runs = await this.stage(input, { kind: 'batch' }, 'recent', plan);
      return {
        source: { kind: 'range', runs, keys: plan.keys, ranges: plan.partitions, roundsUp: plan.roundsUp },
        partitions: noBatches,
      };
    }
    if (plan.kind !== 'gather') {
      const blocks = plan.kind === 'scan' ? plan.table.partitions : await this.blocksOf(plan);
      return { source: { kind: 'batches' }, partitions: blocks.map((block) => [block]) };
    }
    if (mayPileUp(this.planner, plan))
      return { source: { kind: 'batches' }, partitions: [await this.combined(plan, { kind: 'batch' })] };
    const all = await this.blocksOf(input, 'recent');
    const blocks =
      plan.minRows === undefined ? all : all.slice(0, (await firstSizes(this.planner, all, plan.minRows)).length);
    return {
      source: { kind: 'batches' },
      partitions: evenRanges(blocks.length, plan.partitions).map(({ start, end }) => blocks.slice(start, end)),
    };
  }

  private async combined<B extends Batch>(plan: Physical, sink: Sink): Promise<Block<B[]>> {
    const { blocks } = (await this.stage(
      plan.inputs[0],
      sink,
      'once',
      sink.kind === 'shuffle' ? plan : undefined,
    )) as Dataset<B>;
    return combinedBy(this.planner, plan, blocks, { sink, timeZone: this.timeZone });
  }
}
