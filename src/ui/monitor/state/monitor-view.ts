import type { TaskRecord } from '../../../engine/core/events/records.ts';
import { Store } from '../../common/store.ts';

export const TABS = ['Jobs', 'Executors', 'Memory', 'Streams'] as const;

/** What the monitor's panel shows. Absent fields default to the latest run and its main job. */
export interface MonitorView {
  tab: (typeof TABS)[number];
  run?: number;
  /** If set, `run` is shown only while this is the latest run that has jobs. */
  whileLatestIs?: number;
  job?: number;
  group?: number;
  /** A task to zoom to. Each request is a new object, so that repeating it zooms again. */
  zoomRequest?: { task: TaskRecord };
}

/** Undefined while the panel is closed. */
export const monitorView = new Store<MonitorView | undefined>(undefined);

export function changeView(changes: Partial<MonitorView>): void {
  monitorView.set({ tab: 'Jobs', ...monitorView.get(), zoomRequest: undefined, ...changes });
}
