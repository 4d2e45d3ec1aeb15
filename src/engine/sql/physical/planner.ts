import type { Planner } from '../../core/driver/job.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { defaultPartitionCount, firstSizes } from '../../data/columns/partitioning.ts';
import { allOf, type Bound } from '../bound.ts';
import type { MemoryBudget } from '../kernels/memory-budget.ts';
import type { Step } from '../kernels/pipeline.ts';
import { type LogicalOf, type Logical } from '../logical.ts';
import { partitionsByRules, type SparkRules } from '../spark-rules.ts';
import { planAggregate } from './aggregate-strategy.ts';
import { describeNode } from './describe.ts';
import { RowEstimates } from './estimate-rows.ts';
import { planJoin, withSmallSideCounted, type JoinSide } from './join-strategy.ts';
import { withPercentilesThatFit } from './percentiles.ts';
import {
  bindReferences,
  gathered,
  localKeys,
  partitionsForRows,
  projected,
  shuffled,
  withCombine,
  withStep,
  type Physical,
} from './physical.ts';
import { planPython } from './python-strategy.ts';
import { planScan } from './scan.ts';
import { planStreamedJoin } from './streamed-join.ts';
import { plannedFor } from './stage-operators.ts';
import { StageBuilder } from './stages.ts';
import { planWindow } from './window-strategy.ts';

/** Tells a join that lies just below a limit how many rows are wanted, so that a huge one can still be previewed. */
function pushLimitIntoJoin(plan: Physical, rows: number): Physical {
  const projections: Physical[] = [];
  let join = plan;
  for (; join.kind === 'step' && join.step.kind === 'project'; join = join.inputs[0]) projections.push(join);
  if (join.kind !== 'join' || join.spec.type !== 'inner') return plan;
  const limited: Physical = { ...join, spec: { ...join.spec, limit: rows } };
  return projections.reduceRight((input, step) => ({ ...step, inputs: [input] }), limited);
}

/** Chooses how to run each node of an optimised logical plan. The only stages that it runs count rows. */
export class PhysicalPlanner {
  private readonly estimates: RowEstimates;
  private readonly budget: MemoryBudget;
  private lastKeyId = 0;
  private pythonCalls = 0;

  constructor(
    private readonly planner: Planner,
    private readonly timeZone: string,
    private readonly rules?: SparkRules,
  ) {
    this.estimates = new RowEstimates(planner);
    this.budget = { $fingerprint: '', bytes: planner.memoryBudget };
  }

  async plan(node: Logical): Promise<Physical> {
    return plannedFor(node, await this.planByKind(node));
  }

  private async planByKind(node: Logical): Promise<Physical> {
    // Awaiting unwinds the stack, which a long chain of steps would otherwise overflow.
    await Promise.resolve();
    if (node.kind === 'scan') return planScan(this.planner, node);
    if (node.kind === 'union') return this.planUnion(node);
    if (node.kind === 'join') return this.planJoin(node);
    const detail = describeNode(node);
    const input = await this.planInput(node);
    const local = (expression: Bound): Bound => bindReferences(expression, input);
    switch (node.kind) {
      case 'project':
        if (node.computed[0]?.expression.kind === 'python')
          return planPython(this.planner, node, input, this.pythonCalls++);
        return projected(input, node.kept, node.computed);
      case 'filter':
        return withStep(
          input,
          { kind: 'filter', condition: local(allOf(node.conditions)) },
          { name: 'Filter', detail },
        );
      case 'sample':
        return withStep(
          input,
          { kind: 'sample', by: node.by.map(local), sampling: node.sampling },
          { name: 'Sample', detail },
        );
      case 'explode': {
        const step: Step = { kind: 'explode', list: local(node.list), outer: node.outer, budget: this.budget };
        return withStep(input, step, {
          name: 'Explode',
          detail,
          layout: [...input.layout, node.position, node.element],
        });
      }
      case 'aggregate':
        return planAggregate(withPercentilesThatFit(node, input, this.budget.bytes), input, {
          expectedRows: await this.estimates.of(node.child),
          expectedGroups: await this.estimates.of(node),
          newId: () => --this.lastKeyId,
          partitions: await this.statedPartitions(node.child),
        });
      case 'sort':
        return this.planSort(node, input);
      case 'limit':
        return this.planLimit(node, input);
      case 'window':
        return planWindow(node, input, () => this.estimates.of(node), await this.statedPartitions(node));
      case 'repartition':
        if (!node.shuffle) return gathered(input, node.partitions);
        return shuffled(
          input,
          node.keys,
          node.partitions ??
            (await this.statedPartitions(node)) ??
            defaultPartitionCount(await this.estimates.of(node)),
          node.isById,
        );
    }
  }

  private async statedPartitions(shuffled: Logical): Promise<number | undefined> {
    return this.rules && partitionsByRules(this.rules, await this.estimates.ofLargestStep(shuffled));
  }

  private async planInput(node: Extract<Logical, { child: Logical }>): Promise<Physical> {
    const { child } = node;
    if (node.kind !== 'filter' || child.kind !== 'scan') return this.plan(child);
    return plannedFor(child, planScan(this.planner, child, { conditions: node.conditions, timeZone: this.timeZone }));
  }

  private async planJoin(node: LogicalOf<'join'>): Promise<Physical> {
    const estimated: [JoinSide, JoinSide] = [await this.joinSide(node.left), await this.joinSide(node.right)];
    const [left, right] = await withSmallSideCounted(node, estimated, async (plan, most) => {
      const blocks = await new StageBuilder(this.planner, true, this.timeZone).blocksOf(plan, 'recent');
      return sumOf(await firstSizes(this.planner, blocks, most));
    });
    const context = { rules: this.rules, budget: this.budget, newId: (): number => --this.lastKeyId };
    return planStreamedJoin(node, left, right, context) ?? planJoin(node, left, right, context);
  }

  private async joinSide(node: Logical): Promise<JoinSide> {
    return { plan: await this.plan(node), expectedRows: await this.estimates.of(node) };
  }

  private async planUnion(node: LogicalOf<'union'>): Promise<Physical> {
    const inputs: Physical[] = [];
    for (const input of node.inputs) inputs.push(projected(await this.plan(input.node), input.columns));
    const partitions = inputs.reduce((total, input) => total + input.partitions, 0);
    return { kind: 'union', name: 'Union', detail: describeNode(node), inputs, layout: node.columns, partitions };
  }

  private async planSort(node: LogicalOf<'sort'>, input: Physical): Promise<Physical> {
    const { top } = node;
    const keys = localKeys(node.keys, input);
    const sorted = (rows: Physical): Physical =>
      withStep(
        rows,
        { kind: 'sort', keys, top },
        { name: top === undefined ? 'Sort' : 'TopK', detail: describeNode(node) },
      );
    const stated =
      top === undefined && !node.withinPartitions
        ? (node.partitions ?? (await this.statedPartitions(node)))
        : undefined;
    if (node.withinPartitions || (input.partitions === 1 && (stated ?? 1) === 1)) return sorted(input);
    if (top !== undefined) {
      const partial = sorted(input);
      return sorted(withCombine(gathered(partial), partial, { kind: 'sort', keys, top }));
    }
    this.planner.adviseOnRefusal('A sort keeps every row, unless limit(n) follows it.');
    const partitions = stated ?? partitionsForRows(await this.estimates.of(node));
    const detail = `by range, into ${partitions} partitions`;
    return sorted({
      kind: 'range',
      name: 'Shuffle',
      detail,
      inputs: [sorted(input)],
      keys,
      roundsUp: stated !== undefined,
      layout: input.layout,
      partitions,
    });
  }

  private planLimit(node: LogicalOf<'limit'>, input: Physical): Physical {
    const end = node.offset + node.count;
    const sliced = (rows: Physical, start: number, name: string): Physical =>
      withStep(rows, { kind: 'slice', start, end }, { name, detail: describeNode(node) });
    const limited = pushLimitIntoJoin(input, end);
    return sliced(
      input.partitions === 1 ? limited : gathered(sliced(limited, 0, 'LocalLimit'), 1, end),
      node.offset,
      'Limit',
    );
  }
}
