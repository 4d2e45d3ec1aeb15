import { checkArgument, checkOptions, is } from '../../engine/core/common/options.ts';
import type { Heap } from '../../engine/core/memory/heap.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { typeName } from '../../engine/data/columns/data-types.ts';
import { rowReader, valueReader } from '../../engine/data/columns/read.ts';
import type { Schema, Table } from '../../engine/data/columns/types.ts';
import type { CountRequest, PageRequest } from '../../engine/sql/browse/browser.ts';
import { browseTable, countTable, pageOfRows, readPage } from '../../engine/sql/browse/dataframe-browser.ts';
import { summarizeColumn } from '../../engine/sql/browse/dataframe-summary.ts';
import { shownReader } from '../../engine/sql/browse/shown-values.ts';
import {
  collectRows,
  countRows,
  explainPlan,
  previewRows,
  schemaOf,
  showRows,
  takeRows,
} from '../../engine/sql/operators/actions.ts';
import { inSessionZone } from '../../engine/sql/values/session-zone.ts';
import { emptyTable } from '../../engine/sql/physical/local-table.ts';
import { shownText } from '../../engine/sql/values/value-text.ts';
import { spreadsheet } from '../../io/files/write/spreadsheet.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import { type Responder, withResponder } from '../outputs/questions.ts';
import { PlanHandle, planOf, sessionOf } from '../session/plan-handle.ts';
import { toBlob } from '../write/save.ts';
import { gridText, schemaText } from './format.ts';
import { readRows, type ComputedTable } from './read-rows.ts';

/** A row as a plain object, by column name. */
// oxlint-disable-next-line typescript/no-explicit-any -- a column's type is not known before an action
export type Row = Record<string, any>;

export interface ShowOptions {
  /** The most characters in a cell: 20 by default, and all if `false`. */
  truncate?: boolean | number;
}

const PREVIEWED_ROWS = 100;

function asObjects(table: ComputedTable, heap: Heap): Row[] {
  return readRows(table, heap, (batch) => rowReader(heap, batch, table.schema));
}

/** The names of the columns, and then each row, as `show` writes them. */
export function asTexts(table: ComputedTable, heap: Heap): string[][] {
  const rows = readRows(table, heap, ({ columns }) => {
    const readers = table.schema.map(({ type }, i) => valueReader(heap, columns[i], type));
    return (row) => readers.map((valueAt, i) => shownText(valueAt(row), table.schema[i].type));
  });
  return [table.schema.map(({ name }) => name), ...rows];
}

function describeFields(schema: Schema): { name: string; type: string }[] {
  return schema.map(({ name, type }) => ({ name, type: typeName(type) }));
}

/** The methods of a DataFrame that run a job. */
export abstract class DataFrameActions extends PlanHandle<Table> {
  /** All the rows. A result too large for the notebook is refused. */
  collect(): Promise<Row[]> {
    return sessionOf(this).run(collectRows([planOf(this)], null), asObjects);
  }

  /** The first rows. It computes only as many partitions as it needs. */
  take(count: number): Promise<Row[]> {
    checkArgument('The count given to take', count, is.integer(0));
    return sessionOf(this).run(takeRows([planOf(this)], count), asObjects);
  }

  /** The first row, or null if there is none. */
  async first(): Promise<Row | null> {
    return (await this.take(1))[0] ?? null;
  }

  /** `first`, or with a count, `take`. */
  head(): Promise<Row | null>;
  head(count: number): Promise<Row[]>;
  head(count?: number): Promise<Row | Row[] | null> {
    return count === undefined ? this.first() : this.take(count);
  }

  /** The number of rows. */
  count(): Promise<number> {
    return sessionOf(this).run(countRows([planOf(this)], null));
  }

  /** Whether there are no rows. */
  async isEmpty(): Promise<boolean> {
    return (await this.first()) === null;
  }

  /** The name and type of each column, such as `bigint`, `double`, `string` or `array<string>`. */
  async schema(): Promise<{ name: string; type: string }[]> {
    return describeFields(await sessionOf(this).run(schemaOf([planOf(this)], null)));
  }

  /** The names of the columns. */
  async columns(): Promise<string[]> {
    return (await this.schema()).map((field) => field.name);
  }

  /** Prints the columns and their types, as a tree. */
  async printSchema(): Promise<void> {
    sessionOf(this).print(schemaText(await sessionOf(this).run(schemaOf([planOf(this)], null))));
  }

  /** Prints the first rows as text, as Spark does. A DataFrame that ends a cell is shown as a table without it. */
  async show(count = 20, options: ShowOptions | boolean | number = {}): Promise<void> {
    checkArgument('The count given to show', count, is.integer(0));
    const given = typeof options === 'object' ? options : { truncate: options };
    const { truncate = true } = checkOptions('show', given, { truncate: is.either(is.boolean, is.integer(0)) });
    const { timeZone } = sessionOf(this).settings;
    const rows = await sessionOf(this).run(showRows([planOf(this)], count + 1), (table, heap) =>
      inSessionZone(timeZone, () => asTexts(table, heap)),
    );
    const footer = rows.length > count + 1 ? `\nonly showing top ${count} ${count === 1 ? 'row' : 'rows'}` : '';
    sessionOf(this).print(gridText(rows.slice(0, count + 1), truncate === true ? 20 : Number(truncate)) + footer);
  }

  /** Shows the logical plan, the physical plan and the stages, and gives them as text. */
  async explain(): Promise<string> {
    const explanation = await sessionOf(this).run(explainPlan([planOf(this)], null));
    sessionOf(this).display({ [toOutput]: (): Output => ({ kind: 'plan', ...explanation }) });
    return explanation.text;
  }

  [toOutput](): Promise<Output> {
    // Only a statement with no result, such as INSERT, gives this plan.
    if (emptyTable.matches(planOf(this)))
      return sessionOf(this)
        .statements.settled()
        .then(() => ({ kind: 'value', text: 'Done.' }));
    const { timeZone } = sessionOf(this).settings;
    return sessionOf(this).run(previewRows([planOf(this)], PREVIEWED_ROWS), (preview, heap): Output => {
      const { table, totalRows, isLarge, sources } = preview;
      const rows = readRows(table, heap, ({ columns }) => {
        const readers = table.schema.map(({ type }, i) => shownReader(heap, columns[i], type, timeZone));
        return (row) => readers.map((valueAt) => valueAt(row));
      });
      const size = {
        totalRows: totalRows ?? rows.length,
        ...(isLarge && { isLarge, isUncounted: totalRows === undefined }),
      };
      return withResponder(
        { kind: 'table', columns: describeFields(table.schema), rows, ...size, timeZone },
        answersFromFrame(planOf(this), sources, timeZone),
      );
    });
  }
}

/** Answers the page's questions about a displayed DataFrame. `sources` identifies the data that it was shown from. */
function answersFromFrame(frame: Plan<Table>, sources: string, timeZone: string): Responder {
  // Results are retained for each source line. Without a site, browsing cannot evict those of the line that made the table.
  const shown = ({ filter }: CountRequest, wanted?: 'any order' | number): Plan<Table> => ({
    ...browseTable([frame], { sources, filter, timeZone, wanted }),
    site: undefined,
  });
  const paged = (request: PageRequest): Plan<Table> =>
    shown(request, request.order ? 'any order' : request.start + request.count);
  return {
    rows: (request, run) => run(pageOfRows([paged(request)], request), (page, heap) => readPage(page, heap, timeZone)),
    count: (request, run) => run(countTable([shown(request, 'any order')], undefined), (count) => count),
    summary: (request, run) =>
      run(
        { ...summarizeColumn([shown(request, 'any order')], { ...request, timeZone }), isTransient: true },
        (summary) => summary,
      ),
    csv: (request, run) =>
      run(spreadsheet([shown(request, request.order && 'any order')], { ...request, timeZone }), toBlob),
  };
}
