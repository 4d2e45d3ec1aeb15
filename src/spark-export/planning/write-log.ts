import { KindlingError } from '../../engine/core/common/errors.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { replaceAll } from '../../engine/core/common/nested-values.ts';
import type { Site } from '../../engine/core/common/site.ts';
import { keepsRows, type WriteMode } from '../../engine/core/host/drafts.ts';
import { namesInList } from '../../engine/core/host/file-names.ts';
import { checkWritable } from '../../engine/core/host/host.ts';
import { overlapTestOf } from '../../engine/core/host/patterns.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { postOrder } from '../../engine/core/plan/traversal.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { select } from '../../engine/sql/operators/columns.ts';
import type { Expression } from '../../engine/sql/syntax/ast.ts';
import { isCurrentTime } from '../translator/sql/expressions.ts';
import { TABLE_WRITERS } from '../translator/writes.ts';

export interface Write {
  /** Tells apart the writes that add to one name. */
  key: string;
  name: string;
  mode: WriteMode;
  plan: Plan;
  /** The cell that was running. */
  cell: string | undefined;
}

/** Where two passes differ: in a step of a write, or in whether a write is made at all. */
export interface Difference {
  site?: Site;
  kind: 'step' | 'write';
}

function variesBetweenPasses(part: object): part is Expression {
  const expression = part as Expression;
  if (expression.kind === 'call') return /^rand(om|n)?$/.test(expression.name);
  return isCurrentTime(expression) || ('kind' in part && 'origin' in part) || ('seed' in part && 'low' in part);
}

/** Leaves out plan ids, the current time and generated seeds, which differ between passes of the same job. */
function canonicalFingerprint({ operator, options, inputs }: Plan): string {
  const canonical = replaceAll(options, variesBetweenPasses, (part) =>
    part.kind === 'call' || part.kind === 'alias' ? part.kind : { ...part, origin: null, seed: null },
  );
  return fingerprint([operator, canonical, inputs.length]);
}

/** A write that `other` lacks counts as a difference only if its cell finished in that pass. */
export function differencesBetween(
  reference: readonly Write[],
  other: readonly Write[],
  doneCells: readonly string[],
): Difference[] {
  const found: Difference[] = [];
  const named = (writes: readonly Write[], key: string): Plan | undefined =>
    writes.find((write) => write.key === key)?.plan;
  const pairs = new Map<Plan, Plan>();
  for (const { key, plan, cell } of reference) {
    const counterpart = named(other, key);
    if (counterpart) pairs.set(plan, counterpart);
    else if (cell && doneCells.includes(cell)) found.push({ site: plan.site, kind: 'write' });
  }
  for (const { key, plan } of other) if (!named(reference, key)) found.push({ site: plan.site, kind: 'write' });
  const pending = [...pairs];
  const seen = new Set<string>();
  for (const [a, b] of pending) {
    if (seen.size === seen.add(`${a.id} ${b.id}`).size) continue;
    if (canonicalFingerprint(a) !== canonicalFingerprint(b)) {
      // If one plan has more steps, as from a loop, report the site of the extra step.
      const isLonger = a.operator !== b.operator && postOrder([b]).length > postOrder([a]).length;
      found.push({ site: (isLonger ? b : a).site, kind: 'step' });
    }
    if (a.operator === b.operator) a.inputs.forEach((input, i) => b.inputs[i] && pending.push([input, b.inputs[i]]));
  }
  return found;
}

function plainPath(name: string): string {
  return name
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

/** Folders' names change the order and the types of columns, and some modes leave other rows there. */
function readsBackAsWritten({ operator, options }: Plan, mode: WriteMode): boolean {
  if (!TABLE_WRITERS.has(operator) || operator === 'write.text' || keepsRows(mode) || mode === 'ignore') return false;
  const { header, partitionBy } = options as { header?: boolean; partitionBy: string[] };
  return header !== false && partitionBy.length === 0;
}

/** The writes of one pass. Nothing is stored, so a read of a written file is replaced by the plan of its rows. */
export class WriteLog {
  private readonly byName = new Map<string, Write[]>();
  private readonly resolved = new Map<Plan, Plan>();
  private readonly frozen = new Set<Plan>();
  private readonly filesRead = new Set<string>();

  constructor(private readonly runningCell: () => string | undefined) {}

  get writes(): Write[] {
    return [...this.byName.values()].flat();
  }

  add(plan: Plan, given: string, mode: WriteMode): void {
    checkWritable(given);
    const name = plainPath(given);
    const refuse = (message: string): KindlingError => new KindlingError(message, { site: plan.site });
    if (/^([/\\]|[a-z]:[/\\])|(^|\/)\.\.(\/|$)/i.test(given) || name === '')
      throw refuse(
        `Spark writes each output by its name within one folder, and "${given}" lies outside it. Use a name such as "out/best.csv".`,
      );
    const holder = [...this.byName.keys()].find(
      (other) => other.startsWith(`${name}/`) || name.startsWith(`${other}/`),
    );
    if (holder) throw refuse(`Of "${holder}" and "${name}", one would lie within the other. Rename one.`);
    if (this.byName.has(name) && mode === 'ignore') return;
    if (this.byName.has(name) && (mode ?? 'error') === 'error')
      throw refuse(`"${name}" is written twice. Rename one, or give the later { mode: 'overwrite' }.`);
    this.keep(name, plan, mode);
    // A DataFrame that read the older file must now resolve to the newer one.
    if ([...this.filesRead].some((read) => overlapTestOf(read)(name))) this.resolved.clear();
  }

  /** Records a write that cannot be exported, so that the translation reports it with the other refusals. */
  addUnnamed(plan: Plan): void {
    this.keep(`\0${this.byName.size}`, plan);
  }

  /** Resolves the plan for good, as a fitted model does not see later writes. */
  freeze(plan: Plan): Plan {
    const resolved = this.resolve(plan);
    this.frozen.add(resolved);
    return resolved;
  }

  /** The plan, with the rows that were written in place of each read of them. */
  resolve(root: Plan): Plan {
    for (const plan of this.frozen) this.resolved.set(plan, plan);
    for (const plan of postOrder([root], { include: (node) => !this.resolved.has(node) })) {
      const inputs = plan.inputs.map((input) => this.resolved.get(input)!);
      const isChanged = inputs.some((input, i) => input !== plan.inputs[i]);
      this.resolved.set(plan, this.rowsReadBy(plan) ?? (isChanged ? { ...plan, inputs } : plan));
    }
    return this.resolved.get(root)!;
  }

  private keep(name: string, plan: Plan, mode?: WriteMode): void {
    const earlier = (keepsRows(mode) && this.byName.get(name)) || [];
    const write = { key: `${earlier.length} ${name}`, name, mode, plan: this.resolve(plan), cell: this.runningCell() };
    this.byName.set(name, [...earlier, write]);
  }

  private rowsReadBy({ operator, options, id, site, cached }: Plan): Plan | undefined {
    if (!/^read\b/.test(operator)) return undefined;
    const { name, vertices, settings } = options as { name: string; vertices?: string; settings: object };
    const names = [name, ...(vertices ? [vertices] : [])].flatMap(namesInList).map(plainPath);
    for (const read of names) this.filesRead.add(read);
    const written = [...this.byName.keys()].find((other) => names.some((read) => overlapTestOf(read)(other)));
    if (!written) return undefined;
    const { plan: write, mode } = this.byName.get(written)!.at(-1)!;
    const isPlain = operator === 'read' && Object.values(settings).every((setting) => setting === undefined);
    if (isPlain && plainPath(name) === written && readsBackAsWritten(write, mode))
      return {
        ...select([write.inputs[0] as Plan<Table>], { items: [{ kind: 'star', qualifier: [] }] }),
        id,
        site,
        cached,
      };
    throw new KindlingError(
      `The notebook itself writes "${written}", and an export writes nothing. Use the DataFrame or the graph that was written, in place of reading it back.`,
      { site },
    );
  }
}
