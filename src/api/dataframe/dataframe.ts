import { typeName } from '../../engine/columns/data-types.ts';
import { rowReader } from '../../engine/columns/read.ts';
import type { Table } from '../../engine/columns/types.ts';
import { collectRows, countRows, schemaOf } from '../../engine/sql/actions.ts';
import { rowsOfTable } from '../../engine/rdd/sources.ts';
import { toOutput, type Output } from '../output.ts';
import { PlanHandle, planOf, sessionOf } from '../plan-handle.ts';
import { RDD } from '../rdd/rdd.ts';

export type Row = Record<string, unknown>;

/** A table with named, typed columns, spread over the executors. */
export class DataFrame extends PlanHandle<Table> {
  collect(): Promise<Row[]> {
    return this.take(Infinity);
  }

  take(count: number): Promise<Row[]> {
    return sessionOf(this).run(collectRows([planOf(this)], null), ({ schema, partitions }, heap) => {
      const rows: Row[] = [];
      for (const batch of partitions) {
        const rowAt = rowReader(heap, batch, schema);
        for (let row = 0; row < batch.rows && rows.length < count; row++) rows.push(rowAt(row));
      }
      return rows;
    });
  }

  count(): Promise<number> {
    return sessionOf(this).run(countRows([planOf(this)], null));
  }

  async schema(): Promise<{ name: string; type: string }[]> {
    const schema = await sessionOf(this).run(schemaOf([planOf(this)], null));
    return schema.map(({ name, type }) => ({ name, type: typeName(type) }));
  }

  async columns(): Promise<string[]> {
    return (await this.schema()).map((field) => field.name);
  }

  async [toOutput](): Promise<Output> {
    const [columns, rows, totalRows] = await Promise.all([this.schema(), this.take(100), this.count()]);
    return { kind: 'table', columns, rows: rows.map((row) => columns.map(({ name }) => row[name])), totalRows };
  }

  /** The rows as an RDD of plain objects, in the same partitions. */
  get rdd(): RDD<Row> {
    return new RDD(sessionOf(this), rowsOfTable([planOf(this)], { method: 'rdd' }));
  }
}
