import { useState, type ReactNode } from 'react';
import { KindlingError, toErrorData } from '../../engine/core/common/errors.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { isKept, packageLoader } from '../host/packages.ts';
import { isPythonKept, keepPython } from '../offline/registration.ts';

const USUAL_PACKAGES = 'numpy, pandas, matplotlib';

async function keepAll(packages: string[]): Promise<void> {
  if (!navigator.serviceWorker?.controller)
    throw new KindlingError('This page has no offline copy, which takes HTTPS or localhost, and a service worker.');
  await keepPython();
  if (!isPythonKept.get())
    throw new KindlingError('Python could not be kept. Check the connection and the free space.');
  for (const name of packages) {
    const wheels = await packageLoader.load(name).catch((error: Error) => {
      throw new KindlingError(`Python is kept, but ${name} is not. ${error.message}`);
    });
    if ((await Promise.all(wheels.map(isKept))).includes(false))
      throw new KindlingError(`Python is kept, but the browser had no room for ${name}.`);
  }
}

/** For before a class or a journey: downloads what a notebook would otherwise fetch when it first runs. */
export default function OfflineDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [names, setNames] = useState(USUAL_PACKAGES);
  const [isBusy, setIsBusy] = useState(false);
  const [outcome, setOutcome] = useState<{ tone: 'info' | 'danger'; text: string }>();

  async function keep(): Promise<void> {
    const packages = names.split(/[\s,]+/).filter(Boolean);
    setIsBusy(true);
    setOutcome(undefined);
    try {
      await keepAll(packages);
      const kept = new Intl.ListFormat('en-GB').format(['Python', ...packages]);
      setOutcome({ tone: 'info', text: `${kept} will work with no connection.` });
    } catch (error) {
      setOutcome({ tone: 'danger', text: toErrorData(error).message });
    }
    setIsBusy(false);
  }

  return (
    <Dialog
      title="Keep Python for offline use"
      onClose={onClose}
      actions={
        <Button variant="primary" disabled={isBusy} onClick={() => void keep()}>
          {isBusy ? 'Downloading…' : 'Download and keep'}
        </Button>
      }
    >
      <p>
        Python and PySpark are downloaded when a notebook first needs them, and so is each package that it imports. This
        fetches them now, for this browser.
      </p>
      <Field label="Packages to keep too, if any">
        <input value={names} spellCheck={false} onChange={({ target }) => setNames(target.value)} />
      </Field>
      <div role="status" className="offline-outcome">
        {outcome && <Callout tone={outcome.tone}>{outcome.text}</Callout>}
      </div>
    </Dialog>
  );
}
