import { useMemo } from 'react';

/** Like `useMemo`, for the log's records, which change in place: `make` runs again only for a new `revision`. */
export function useRevised<T>(revision: string, make: () => T): T {
  // oxlint-disable-next-line react-hooks/exhaustive-deps
  return useMemo(() => make(), [revision]);
}
