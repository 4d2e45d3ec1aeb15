import { useEffect, useState } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { newRunOutsideCells } from '../../engine/core/events/events.ts';
import type { Overview } from '../../io/tables/catalog/overview.ts';
import type { LocatedEntry } from '../../io/tables/catalog/snapshot.ts';
import { checkTable } from '../../io/tables/operators/maintenance.ts';
import type { StorageService } from '../../io/tables/service.ts';
import type { Outcome } from '../components/callout.tsx';

/** A button's action. It tags its jobs with `run`, and may return a message to show. */
type Action = (run: number) => Promise<Outcome | string | void>;

export interface StorageView {
  /** Undefined until loaded. A new object after every change. */
  state: { overview: Overview } | { failure: string } | undefined;
  isBusy: boolean;
  /** The run id of the latest action. */
  run: number | undefined;
  outcome: Outcome | undefined;
  act(this: void, action: Action): void;
}

export function useStorage(storage: StorageService): StorageView {
  const [loaded, setLoaded] = useState<{ state: StorageView['state']; changes: number }>();
  const [changes, setChanges] = useState(0);
  const [latest, setLatest] = useState<{ run: number; hasEnded: boolean; outcome?: Outcome }>();

  useEffect(() => {
    const noteChange = (): void => setChanges((count) => count + 1);
    const unsubscribe = storage.subscribe(({ type }) => type === 'changed' && noteChange());
    // Another tab may have changed a table while this one was in the background.
    addEventListener('focus', noteChange);
    return () => {
      unsubscribe();
      removeEventListener('focus', noteChange);
    };
  }, [storage]);

  useEffect(() => {
    let isCurrent = true;
    void storage
      .store()
      .then(async (store) => ({ overview: await store.overview() }))
      .catch((error: unknown) => ({ failure: toErrorData(error).message }))
      .then((next) => isCurrent && setLoaded({ state: next, changes }));
    return () => void (isCurrent = false);
  }, [storage, changes]);

  async function act(action: Action): Promise<void> {
    const run = newRunOutsideCells();
    setLatest({ run, hasEnded: false });
    const result = await action(run).catch((error: unknown): Outcome => ({
      tone: 'danger',
      text: toErrorData(error).message,
    }));
    setLatest({
      run,
      hasEnded: true,
      outcome: typeof result === 'string' ? { tone: 'info', text: result } : (result ?? undefined),
    });
    setChanges((count) => count + 1);
  }

  const isActing = latest?.hasEnded === false;
  return {
    state: loaded?.state,
    isBusy: isActing || loaded?.changes !== changes,
    run: latest?.run,
    outcome: latest?.outcome,
    act: (action) => void (isActing || act(action)),
  };
}

/** The files of a table's damaged shards, found by reading them all. `isChecking` while the result is out of date. */
export function useDamage(
  storage: StorageService,
  found: LocatedEntry,
): { damaged: ReadonlySet<string>; isChecking: boolean } {
  const [checked, setChecked] = useState<{ found?: LocatedEntry; damaged: ReadonlySet<string> }>({
    damaged: new Set(),
  });
  useEffect(() => {
    let isCurrent = true;
    // If the table has gone or the job was stopped, the next change brings another check.
    storage.cluster.runAction(checkTable([], { name: found.unit.name })).then(
      ({ damagedFiles }) => isCurrent && setChecked({ found, damaged: new Set(damagedFiles) }),
      () => {},
    );
    return () => void (isCurrent = false);
  }, [storage, found]);
  return { damaged: checked.damaged, isChecking: checked.found !== found };
}
