// Runs the loops of WITH RECURSIVE. Each level is an ordinary query over the blocks of the level before.
import { formatCount } from '../../core/common/format.ts';
import { replaceAll } from '../../core/common/nested-values.ts';
import type { Planner } from '../../core/driver/job.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { defaultPartitionCount, rowsIn } from '../../data/columns/partitioning.ts';
import type { Table } from '../../data/columns/types.ts';
import { constant, type Attribute, type Bound, type BoundOf } from '../bound.ts';
import { childrenOf, mapChildren, type Logical, type LogicalOf, type Recursion } from '../logical.ts';
import { errorAt } from '../syntax/place.ts';

type Scan = LogicalOf<'scan'>;
type Run = (query: { node: Logical; columns: Attribute[] }) => Promise<Table>;

function variesByLevel(part: object): part is Scan | BoundOf<'call'> {
  const node = part as Logical | Bound;
  return node.kind === 'scan' || (node.kind === 'call' && /^(rand|random|randn|shuffle)$/.test(node.name));
}

/** The step, reading `table` as the level before, and with random seeds of its own. */
function stepAfter(table: Table, level: number, { step, previous }: Recursion): Recursion['step'] {
  const replace = (part: Scan | BoundOf<'call'>): Scan | Bound => {
    if (part.kind === 'call') {
      const seed = part.args.at(-1);
      const others = replaceAll(part.args.slice(0, -1), variesByLevel, replace) as Bound[];
      return seed?.kind === 'constant'
        ? { ...part, args: [...others, constant(Number(seed.value) + level - 1, LONG)] }
        : part;
    }
    if (part.table === previous) return { ...part, table, origin: undefined };
    return part.recursion
      ? { ...part, recursion: replaceAll(part.recursion, variesByLevel, replace) as Recursion }
      : part;
  };
  return replaceAll(step, variesByLevel, replace) as Recursion['step'];
}

function coalesced(table: Table, name: string, columns: Attribute[], partitions: number): Logical {
  const scanned = columns.map((attribute, position) => ({ attribute, position }));
  const child: Logical = { kind: 'scan', name, table, columns: scanned };
  return { kind: 'repartition', child, partitions, keys: [], shuffle: false };
}

/** All the levels, or as many as hold the `wanted` rows. As in Spark, a limit on the rows replaces `maxRows`. */
async function computeLevels(planner: Planner, run: Run, scan: Scan, wanted: number): Promise<Table> {
  const recursion = scan.recursion!;
  const { anchor, maxLevels, maxRows, place } = recursion;
  const columns = anchor.columns.map((column, id) => ({ ...column, id }));
  const levels: Table[] = [];
  let total = 0;
  do {
    const table = await run(levels.length > 0 ? stepAfter(levels.at(-1)!, levels.length, recursion) : anchor);
    const rows = await rowsIn(planner, table.partitions);
    if (rows === 0 && levels.length > 0) break;
    total += rows;
    const exceeded =
      (levels.length >= maxLevels && rows > 0 && [`${formatCount(maxLevels)} levels`, 'Level']) ||
      (total > maxRows && wanted === Infinity && [`${formatCount(maxRows)} rows`, 'Row']);
    if (exceeded) {
      throw errorAt(
        place,
        `The recursion of "${scan.name}" has not ended within ${exceeded[0]}. Check that its WHERE ends it, also on a cycle, ` +
          `or allow more with SET spark.sql.cteRecursion${exceeded[1]}Limit.`,
      );
    }
    // A union in the step would otherwise double the partitions at each level.
    const partitions = defaultPartitionCount(rows);
    const isScattered = table.partitions.length > partitions;
    levels.push(isScattered ? await run({ node: coalesced(table, scan.name, columns, partitions), columns }) : table);
  } while (total > 0 && total < wanted);
  return { schema: scan.table.schema, partitions: levels.flatMap((level) => level.partitions) };
}

/** The optimised plan, with a scan of its computed rows in place of each recursion. */
export async function withRecursionsComputed(planner: Planner, run: Run, root: Logical): Promise<Logical> {
  const computed = new Map<Logical, Scan>();
  const pending: [node: Logical, wanted: number][] = [[root, Infinity]];
  const wantedOf = new Map<Scan, number>();
  for (const [node, wanted] of pending) {
    if (node.kind === 'scan' && node.recursion) wantedOf.set(node, Math.max(wanted, wantedOf.get(node) ?? 0));
    const below = node.kind === 'limit' ? node.offset + node.count : node.kind === 'project' ? wanted : Infinity;
    for (const child of childrenOf(node)) pending.push([child, below]);
  }
  for (const [scan, wanted] of wantedOf)
    computed.set(scan, { ...scan, table: await computeLevels(planner, run, scan, wanted), recursion: undefined });
  const replace = async (node: Logical): Promise<Logical> => computed.get(node) ?? mapChildren(node, replace);
  return computed.size > 0 ? replace(root) : root;
}
