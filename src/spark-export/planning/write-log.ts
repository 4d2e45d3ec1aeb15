import type { Table } from '../../engine/data/columns/types.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkWritable } from '../../engine/core/host/file-names.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { select } from '../../engine/sql/operators/columns.ts';
import { postOrder } from '../../engine/core/plan/traversal.ts';
import type { Write } from './compare.ts';

const TABLE_WRITERS = ['write.csv', 'write.json', 'write.parquet'];

function plainPath(name: string): string {
  return name
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .join('/');
}

/** The writes of one pass. Nothing is stored, so a read of a written file is replaced by the plan of its rows. */
export class WriteLog {
  private readonly byName = new Map<string, Write>();
  private readonly resolved = new Map<Plan, Plan>();
  private readonly filesRead = new Set<string>();

  constructor(private readonly runningCell: () => string | undefined) {}

  get writes(): Write[] {
    return [...this.byName.values()];
  }

  add(plan: Plan, given: string, overwrite: boolean): void {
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
    if (this.byName.has(name) && !overwrite)
      throw refuse(`"${name}" is written twice. Rename one, or give the later { mode: 'overwrite' }.`);
    this.keep(name, plan);
    // A DataFrame that read the older file must now resolve to the newer one.
    if (this.filesRead.has(name)) this.resolved.clear();
  }

  /** Records a write that cannot be exported, so that the translation reports it with the other refusals. */
  addUnnamed(plan: Plan): void {
    this.keep(`\0${this.byName.size}`, plan);
  }

  /** The plan, with the rows that were written in place of each read of them. */
  resolve(root: Plan): Plan {
    for (const plan of postOrder([root], { include: (node) => !this.resolved.has(node) })) {
      const inputs = plan.inputs.map((input) => this.resolved.get(input)!);
      const isChanged = inputs.some((input, i) => input !== plan.inputs[i]);
      this.resolved.set(plan, this.rowsReadBy(plan) ?? (isChanged ? { ...plan, inputs } : plan));
    }
    return this.resolved.get(root)!;
  }

  private keep(name: string, plan: Plan): void {
    this.byName.set(name, { name, plan: this.resolve(plan), cell: this.runningCell() });
  }

  private rowsReadBy({ operator, options, id, site, cached }: Plan): Plan | undefined {
    if (!/^read\b/.test(operator)) return undefined;
    const { name, vertices, settings } = options as { name: string; vertices?: string; settings: object };
    const names = [name, ...(vertices ? [vertices] : [])].map(plainPath);
    for (const read of names) this.filesRead.add(read);
    const written = names.find((read) => this.byName.has(read));
    if (!written) return undefined;
    const write = this.byName.get(written)!.plan;
    const isPlain = operator === 'read' && Object.values(settings).every((setting) => setting === undefined);
    if (
      isPlain &&
      TABLE_WRITERS.includes(write.operator) &&
      (write.options as { header?: boolean } | undefined)?.header !== false
    )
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
