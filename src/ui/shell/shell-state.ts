import type { ComponentType } from 'react';
import { Store } from '../common/store.ts';

/** The name of the rail's panel that is open. */
export const openPanel = new Store<string | undefined>(undefined);

/** The dialog that is open. It may be lazy. */
export const openDialog = new Store<ComponentType<{ onClose: () => void }> | undefined>(undefined);
