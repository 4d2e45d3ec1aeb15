import type { ReactNode } from 'react';
import type { TableOutput } from '../../../api/outputs/output.ts';
import { TableSettings } from './table-settings.ts';
import { TableView } from './table-view.tsx';

const settingsBySlot = new WeakMap<object, TableSettings>();

/** The tables that follow one another in a slot, as a cell runs again, share their sorting and their filter. */
export function TableInSlot({ table, slot }: { table: TableOutput; slot: object }): ReactNode {
  if (!settingsBySlot.has(slot)) settingsBySlot.set(slot, new TableSettings());
  return <TableView table={table} settings={settingsBySlot.get(slot)} />;
}
