import { useEffect, useState } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';

interface Loaded<T> {
  value?: T;
  failure?: string;
}

/** What `load` gives, or why it failed, and neither until then. A new `load` starts again, so memoise it. */
export function useLoaded<T>(load: () => Promise<T>): Loaded<T> {
  const [outcome, setOutcome] = useState<Loaded<T> & { of?: unknown }>({});
  useEffect(() => {
    let isWanted = true;
    load().then(
      (value) => isWanted && setOutcome({ of: load, value }),
      (error: unknown) => isWanted && setOutcome({ of: load, failure: toErrorData(error).message }),
    );
    return () => {
      isWanted = false;
    };
  }, [load]);
  return outcome.of === load ? outcome : {};
}
