import { createElement, type ComponentProps, type ReactNode } from 'react';
import { firstPaint } from '../common/first-paint.ts';
import { Store, useStore } from '../common/store.ts';
import type { TableInSlot } from './table/table-in-slot.tsx';

const loaded = new Store<typeof TableInSlot | Error | undefined>(undefined);

// With `lazy`, React would hold the first table back for 300 ms even if its script were there already.
void firstPaint
  .then(() => import('./table/table-in-slot.tsx'))
  .then(
    (module) => loaded.set(module.TableInSlot),
    (error: Error) => loaded.set(error),
  );

/** A table, whose script is loaded after the first paint. */
export function DeferredTable(props: ComponentProps<typeof TableInSlot>): ReactNode {
  const view = useStore(loaded);
  if (view instanceof Error) throw view;
  return view ? createElement(view, props) : <p className="muted">Drawing…</p>;
}
