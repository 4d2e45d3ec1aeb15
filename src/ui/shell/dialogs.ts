import { lazy } from 'react';

export const ExportDialog = lazy(() => import('../spark-export/export-dialog.tsx'));
export const HistoryDialog = lazy(() => import('../history/history-dialog.tsx'));
export const RenameDialog = lazy(() => import('./rename-dialog.tsx'));
export const ShareDialog = lazy(() => import('./share-dialog.tsx'));
export const UpdateDialog = lazy(() => import('../history/update-dialog.tsx'));
