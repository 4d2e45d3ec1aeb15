import { useCallback, useSyncExternalStore } from 'react';
import type { EventLog } from '../../engine/core/events/event-log.ts';

/** Follows one cheap figure of the log at every event. For anything that takes time to draw there is `useLook`. */
export function useLog<T extends number | boolean>(log: EventLog, select: (log: EventLog) => T): T {
  const subscribe = useCallback((listener: () => void) => log.subscribe(listener), [log]);
  return useSyncExternalStore(subscribe, () => select(log));
}
