import { childrenOf, type Logical } from '../logical.ts';
import { describeNode } from './describe.ts';
import type { Physical } from './physical.ts';
import { fusedWith, isWholeTable, stageName } from './stages.ts';

function treeLines<Node>(node: Node, labelOf: (node: Node) => string, inputsOf: (node: Node) => Node[]): string[] {
  const inputs = inputsOf(node);
  const below = inputs.flatMap((input, i) => {
    const [branch, trunk] = i === inputs.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
    return treeLines(input, labelOf, inputsOf).map((line, j) => (j === 0 ? branch : trunk) + line);
  });
  return [labelOf(node).trimEnd(), ...below];
}

/** Adds the stage that ends in `last`, after those that it reads, and gives the numbers of what holds its rows. */
function listStages(last: Physical, lines: string[], ending?: string): number[] {
  if (!ending && last.kind === 'union') return last.inputs.flatMap((input) => listStages(input, lines));
  if (!ending && isWholeTable(last)) return [];
  const feeding = (exchange: Physical): number[] => {
    if (exchange.kind === 'shuffle' || exchange.kind === 'range')
      return listStages(exchange.inputs[0], lines, 'Shuffle');
    if (exchange.kind === 'broadcast') return listStages(exchange.inputs[0], lines, 'Broadcast');
    return exchange.inputs.flatMap((input) => listStages(input, lines));
  };
  const nodes = fusedWith(last);
  const parents = [nodes[0], ...nodes.flatMap((node) => (node.kind === 'join' ? node.inputs[1] : []))].flatMap(feeding);
  const tasks = last.partitions === 1 ? '1 task' : `${last.partitions} tasks`;
  lines.push(
    `${lines.length + 1}. ${stageName(nodes, ending)} (${tasks}${parents.length > 0 ? `, after ${parents.join(' and ')}` : ''})`,
  );
  return [lines.length];
}

export function explainText(logical: Logical, physical: Physical): string {
  const stages: string[] = [];
  listStages(physical, stages);
  return [
    '== Logical plan ==',
    ...treeLines(
      logical,
      (node) => `${node.kind[0].toUpperCase()}${node.kind.slice(1)} ${describeNode(node)}`,
      childrenOf,
    ),
    '',
    '== Physical plan ==',
    ...treeLines(
      physical,
      ({ name, detail }) => `${name} ${detail}`,
      ({ inputs }) => inputs,
    ),
    '',
    '== Stages ==',
    ...(stages.length > 0 ? stages : ['None beyond those that make the table.']),
  ].join('\n');
}
