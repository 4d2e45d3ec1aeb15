import type { TableOutput } from '../../../api/outputs/output.ts';
import type { SortOrder } from '../../../engine/sql/browse/browser.ts';
import type { RowFilter } from '../../../engine/sql/browse/row-filter.ts';
import { Store } from '../../common/store.ts';
import { parseFilter } from '../../../engine/sql/browse/filter-syntax.ts';
import { isSortable, type TableModel } from './table-model.ts';

/** The user's sort and filter. They go by column name, so that they carry over to the table that replaces this one. */
export class TableSettings {
  /** Undefined while the filter is closed. */
  readonly filterText = new Store<string | undefined>(undefined);
  private sort: (SortOrder & { name: string }) | undefined;

  appliedTo({ columns }: TableOutput): { order?: SortOrder; filter: RowFilter } {
    const filter = parseFilter(this.filterText.get() ?? '', columns);
    if (!this.sort) return { filter };
    const { name, descending, column: before } = this.sort;
    const column = columns[before]?.name === name ? before : columns.findIndex((other) => other.name === name);
    return column >= 0 && isSortable(columns[column]) ? { filter, order: { column, descending } } : { filter };
  }

  /** Records each change of the model's order, until the returned function is called. */
  follow({ state, table }: TableModel): () => void {
    let known = state.get().order;
    return state.subscribe(() => {
      const { order, problem } = state.get();
      if (order !== known && !problem) this.sort = order && { ...order, name: table.columns[order.column].name };
      known = order;
    });
  }
}
