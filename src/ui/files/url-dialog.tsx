import { useEffect, useId, useRef, useState, type ReactNode } from 'react';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { parseUrl } from '../../engine/core/host/download.ts';
import { Button } from '../components/button.tsx';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { downloadBlob } from '../host/url-access.ts';
import { useWorkspace } from '../workspace/workspace.ts';
import { addFiles } from './file-actions.ts';

function fileNameOf(url: URL): string {
  const last = url.pathname.split('/').findLast(Boolean) ?? url.hostname;
  return new URLSearchParams(`name=${last.replace(/[+&]/g, encodeURIComponent)}`).get('name')!.replaceAll('/', '-');
}

/** Downloads a file and adds it. The user typed the address, so no consent is asked for. Closing it cancels. */
export function UrlDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const formId = useId();
  const [address, setAddress] = useState('');
  const [state, setState] = useState<{ isBusy?: boolean; failure?: string }>({});
  const download = useRef<AbortController>(undefined);
  useEffect(() => () => download.current?.abort(), []);

  async function add(): Promise<void> {
    const { signal } = (download.current = new AbortController());
    setState({ isBusy: true });
    try {
      const content = await downloadBlob(address.trim(), { signal });
      const file = new File([content], fileNameOf(parseUrl(address.trim())));
      onClose();
      await addFiles(workspace, [{ files: [file], isDownload: true }]);
    } catch (error) {
      setState({ failure: toErrorData(error).message });
    }
  }

  return (
    <Dialog
      title="Add a file from a URL"
      onClose={onClose}
      actions={
        <Button variant="primary" type="submit" form={formId} disabled={state.isBusy}>
          {state.isBusy ? 'Downloading…' : 'Download and add'}
        </Button>
      }
    >
      <form
        id={formId}
        className="import-view"
        onSubmit={(event) => {
          event.preventDefault();
          void add();
        }}
      >
        <Field label="Address">
          <input
            type="url"
            required
            placeholder="https://"
            value={address}
            onChange={({ target }) => setAddress(target.value)}
          />
        </Field>
        {state.failure && <Callout tone="danger">{state.failure}</Callout>}
      </form>
    </Dialog>
  );
}
