import { Database, Files, ListTree, NotebookText, type LucideIcon } from 'lucide-react';
import { lazy, type ComponentType } from 'react';
import { Store } from '../common/store.ts';
import { monitorView } from '../monitor/state/monitor-view.ts';

interface PanelProps {
  /** Each opens the browser's file chooser. */
  onChooseFiles: () => void;
  onChooseNotebook: () => void;
}

/** The rail's buttons, from the top. Each view is a `SidePanel`. */
export const PANELS: { name: string; icon: LucideIcon; View: ComponentType<PanelProps> }[] = [
  { name: 'Notebooks', icon: NotebookText, View: lazy(() => import('./notebooks-panel.tsx')) },
  { name: 'Outline', icon: ListTree, View: lazy(() => import('../notebook/outline-panel.tsx')) },
  { name: 'Files', icon: Files, View: lazy(() => import('../files/files-panel.tsx')) },
  { name: 'Storage', icon: Database, View: lazy(() => import('../storage/storage-panel.tsx')) },
];

export const openPanel = new Store<string | undefined>(undefined);

/** In a narrower window, a panel on each side leaves too little of the notebook to read. */
const MIN_WIDTH_FOR_BOTH_PIXELS = 1240;

/** In a narrow window, opening the rail's panel or the monitor closes the other. Returns an unsubscribe function. */
export function keepToOneSidePanel(): () => void {
  const isCrowded = (): boolean =>
    innerWidth < MIN_WIDTH_FOR_BOTH_PIXELS && Boolean(openPanel.get() && monitorView.get());
  const stops = [
    openPanel.subscribe(() => isCrowded() && monitorView.set(undefined)),
    monitorView.subscribe(() => isCrowded() && openPanel.set(undefined)),
  ];
  return () => stops.forEach((stop) => stop());
}
