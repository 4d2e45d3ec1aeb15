import { Database, Files, ListTree, NotebookText, type LucideIcon } from 'lucide-react';
import { lazy, type ComponentType } from 'react';
import { FilesPanel } from '../files/index.ts';

export interface PanelProps {
  /** Each opens the browser's file chooser. */
  onChooseFiles: () => void;
  onChooseNotebook: () => void;
}

/** The rail's buttons, from the top. Each view is a `SidePanel`. */
export const PANELS: { name: string; icon: LucideIcon; View: ComponentType<PanelProps> }[] = [
  { name: 'Notebooks', icon: NotebookText, View: lazy(() => import('./notebooks-panel.tsx')) },
  { name: 'Outline', icon: ListTree, View: lazy(() => import('../notebook/outline-panel.tsx')) },
  { name: 'Files', icon: Files, View: FilesPanel },
  { name: 'Storage', icon: Database, View: lazy(() => import('../storage/storage-panel.tsx')) },
];
