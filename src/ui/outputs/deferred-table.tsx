import { createElement, type ComponentProps, type ReactNode } from 'react';
import { firstPaint } from '../common/first-paint.ts';
import { Store, useStore } from '../common/store.ts';
import type { TableView } from './table/table-view.tsx';

const loaded = new Store<typeof TableView | Error | undefined>(undefined);

// With `lazy`, React would hold the first table back for 300 ms even if its script were there already.
void firstPaint
  .then(() => import('./table/table-view.tsx'))
  .then(
    (module) => loaded.set(module.TableView),
    (error: Error) => loaded.set(error),
  );

/** A table, whose script is loaded after the first paint. */
export function DeferredTable(props: ComponentProps<typeof TableView>): ReactNode {
  const view = useStore(loaded);
  if (view instanceof Error) throw view;
  return view ? createElement(view, props) : <p className="muted">Drawing…</p>;
}
