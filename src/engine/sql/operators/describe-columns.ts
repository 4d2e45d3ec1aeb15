import { defineOperator } from '../../core/driver/operator.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { typeName } from '../../data/columns/data-types.ts';
import type { Table } from '../../data/columns/types.ts';
import { Analysis } from '../analysis/analysis.ts';
import { columnNamed } from '../analysis/relation.ts';
import { textTable } from '../physical/local-table.ts';

type Input = [Plan<Table>];

/** SQL's DESCRIBE: of all the columns, or of one. */
export const describeColumns = defineOperator(
  'DESCRIBE',
  async (job, [input]: Input, { column }: { column?: string }) => {
    const { columns } = await new Analysis(job).relationOf(input);
    if (column === undefined) {
      const rows = columns.map(({ name, attribute }) => [name, typeName(attribute.type), null]);
      return textTable(job, ['col_name', 'data_type', 'comment'], rows);
    }
    const { attribute } = columnNamed(columns, column);
    const facts = { col_name: column, data_type: typeName(attribute.type), comment: 'NULL' };
    return textTable(job, ['info_name', 'info_value'], Object.entries(facts));
  },
);

export const showColumns = defineOperator('SHOW_COLUMNS', async (job, [input]: Input) => {
  const { columns } = await new Analysis(job).relationOf(input);
  const rows = columns.map(({ name }) => [name]);
  return textTable(job, ['col_name'], rows);
});
