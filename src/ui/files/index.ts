export { addFiles } from './file-actions.ts';
export { FileDialogs } from './file-dialogs.tsx';
export { fileStore } from '../host/file-store.ts';
export { FilesPanel } from './files-panel.tsx';
export { requireConsent } from '../host/url-access.ts';
