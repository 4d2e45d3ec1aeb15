import { useEffect, useState } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';

interface Loaded<T> {
  value?: T;
  failure?: string;
}

/** The result of `load` or its error message, and neither while loading. A new `load` reloads, so memoise it. */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const [outcome, setOutcome] = useState<Loaded<T> & { of?: unknown }>({});
  useEffect(() => {
    let isCurrent = true;
    load().then(
      (value) => isCurrent && setOutcome({ of: load, value }),
      (error: unknown) => isCurrent && setOutcome({ of: load, failure: toErrorData(error).message }),
    );
    return () => {
      isCurrent = false;
    };
  }, [load]);
  return outcome.of === load ? outcome : {};
}
