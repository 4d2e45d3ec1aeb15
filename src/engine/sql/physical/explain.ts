import { childrenOf, type Logical } from '../logical.ts';
import { describeNode } from './describe.ts';
import type { Physical } from './physical.ts';
import { fusedWith, isWholeTable, stageName } from './stages.ts';

export interface PlanStep {
  name: string;
  detail: string;
  /** The depth in the tree. A step is followed by its inputs, which are one level deeper. */
  depth: number;
  /** Whether it sends rows between executors, and so ends a stage. */
  movesData?: boolean;
}

export interface Explanation {
  sections: { title: string; steps: PlanStep[] }[];
  /** The sections as text, for a terminal. */
  text: string;
}

const EXCHANGES: Physical['kind'][] = ['shuffle', 'range', 'broadcast', 'gather'];

const ENDINGS: Partial<Record<Physical['kind'], string>> = {
  shuffle: 'Shuffle',
  range: 'Shuffle',
  broadcast: 'Broadcast',
};

/** Deeper steps are indented no further, or a long chain's text would grow with the square of its length. */
const MAX_INDENT = 100;

function stepsOf<Node>(
  root: Node,
  describe: (node: Node) => Omit<PlanStep, 'depth'>,
  inputsOf: (node: Node) => Node[],
): PlanStep[] {
  const steps: PlanStep[] = [];
  const pending = [{ node: root, depth: 0 }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { node, depth } = next;
    steps.push({ ...describe(node), depth });
    for (const input of inputsOf(node).toReversed()) pending.push({ node: input, depth: depth + 1 });
  }
  return steps;
}

/** Built from the last line up, since whether a vertical line continues depends on the lines below. */
function treeLines(steps: PlanStep[]): string[] {
  const continues: boolean[] = [];
  const lines = steps.toReversed().map(({ name, detail, depth }) => {
    const trunks = Array.from({ length: Math.min(depth, MAX_INDENT) - 1 }, (_, i) =>
      continues[i + 1] ? '│  ' : '   ',
    );
    const branch = depth === 0 ? '' : continues[depth] ? '├─ ' : '└─ ';
    continues.length = depth;
    continues[depth] = true;
    return `${trunks.join('')}${branch}${`${name} ${detail}`.trim()}`;
  });
  return lines.reverse();
}

interface StageList {
  stages: PlanStep[];
  /** The numbers of the stages that each listed node reads, since a plan may use a node in several places. */
  parents: Map<Physical, number[]>;
}

/** Adds the stage that ends in `last`, after its parents. Gives the numbers of the stages that output `last`'s rows. */
async function listStages(last: Physical, list: StageList, ending?: string): Promise<number[]> {
  // Awaiting unwinds the stack, which a long chain of stages would otherwise overflow.
  await Promise.resolve();
  const { stages } = list;
  const listAll = async (exchanges: Physical[]): Promise<number[]> => {
    for (const exchange of exchanges) {
      if (list.parents.has(exchange)) continue;
      const numbers: number[][] = [];
      for (const input of exchange.inputs) numbers.push(await listStages(input, list, ENDINGS[exchange.kind]));
      list.parents.set(exchange, numbers.flat());
    }
    return exchanges.flatMap((exchange) => list.parents.get(exchange)!);
  };
  if (!ending && last.kind === 'union') return listAll([last]);
  if (!ending && isWholeTable(last)) return [];
  const nodes = fusedWith(last);
  const parents = await listAll([nodes[0], ...nodes.flatMap((node) => (node.kind === 'join' ? node.inputs[1] : []))]);
  const tasks = last.partitions === 1 ? '1 task' : `${last.partitions} tasks`;
  const after = parents.length > 0 ? `, after ${parents.join(' and ')}` : '';
  stages.push({ name: `${stages.length + 1}. ${stageName(nodes, ending)}`, detail: `(${tasks}${after})`, depth: 0 });
  return [stages.length];
}

export async function explanationOf(logical: Logical, physical: Physical): Promise<Explanation> {
  const stages: PlanStep[] = [];
  await listStages(physical, { stages, parents: new Map() });
  if (stages.length === 0) stages.push({ name: '', detail: 'None beyond those that make the table.', depth: 0 });
  const logicalSteps = stepsOf(
    logical,
    (node) => ({ name: node.kind[0].toUpperCase() + node.kind.slice(1), detail: describeNode(node) }),
    childrenOf,
  );
  const listed = new Set<Physical>();
  const isRepeat = (node: Physical): boolean => listed.has(node) && EXCHANGES.includes(node.kind);
  const physicalSteps = stepsOf(
    physical,
    (node) => ({
      name: node.name,
      detail: isRepeat(node) ? 'as above' : node.detail,
      movesData: EXCHANGES.includes(node.kind),
    }),
    (node) => {
      if (isRepeat(node)) return [];
      listed.add(node);
      return node.inputs;
    },
  );
  const sections = [
    { title: 'Logical plan', steps: logicalSteps },
    { title: 'Physical plan', steps: physicalSteps },
    { title: 'Stages', steps: stages },
  ];
  const text = sections.map(({ title, steps }) => [`== ${title} ==`, ...treeLines(steps)].join('\n')).join('\n\n');
  return { sections, text };
}
