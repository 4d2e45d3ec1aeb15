import { lazy, type ComponentType } from 'react';
import { Store } from '../common/store.ts';

export const ExportDialog = lazy(() => import('../spark-export/export-dialog.tsx'));
export const HistoryDialog = lazy(() => import('../history/history-dialog.tsx'));
export const OfflineDialog = lazy(() => import('./offline-dialog.tsx'));
export const RenameDialog = lazy(() => import('./rename-dialog.tsx'));
export const ShareDialog = lazy(() => import('./share-dialog.tsx'));
export const UpdateDialog = lazy(() => import('../history/update-dialog.tsx'));

/** The dialog that is open. It may be lazy. */
export const openDialog = new Store<ComponentType<{ onClose: () => void }> | undefined>(undefined);
