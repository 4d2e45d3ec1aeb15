import { useCallback, useState, type ReactNode } from 'react';
import { isUrl } from '../../engine/core/host/download.ts';
import { packNotebook } from '../../notebook/format/share-link.ts';
import { countOf } from '../common/format.ts';
import { Callout } from '../components/callout.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Field } from '../components/field.tsx';
import { LinkField } from '../components/link-field.tsx';
import { useLoaded } from '../components/use-loaded.ts';
import { linkTo } from '../workspace/address.ts';
import { useNotebook } from '../workspace/workspace.ts';

const LONG_LINK = 8000;

export default function ShareDialog({ onClose }: { onClose: () => void }): ReactNode {
  const notebook = useNotebook();
  const { value: packed, failure } = useLoaded(useCallback(() => packNotebook(notebook.markdown), [notebook]));
  const [address, setAddress] = useState(notebook.origin.get()?.address ?? '');
  const isKnown = isUrl(address) || address === notebook.origin.get()?.address;
  return (
    <Dialog title="Share a link" onClose={onClose}>
      <div className="stack">
        <p>The link holds the cells as they are now, without outputs or data files. Nothing is uploaded.</p>
        {failure && <Callout tone="danger">{failure}</Callout>}
        {packed && <LinkField label="Link to a copy" link={linkTo('share', packed)} />}
        {packed && packed.length > LONG_LINK && (
          <Callout tone="warning">
            It has {countOf(packed.length, 'character')}, and some mail and chat programs cut such links short.
          </Callout>
        )}
        <details className="share-published">
          <summary>Hand it out to a class, with its data</summary>
          <div className="stack">
            <p>
              Put the Markdown or Jupyter file and its data in one folder of a static host that allows CORS, such as
              GitHub Pages. Each reader gets a copy of their own, and is told when you change the file.
            </p>
            <Field label="Address of the notebook's file">
              <input
                placeholder="https://"
                value={address}
                onChange={({ target }) => setAddress(target.value.trim())}
              />
            </Field>
            {isKnown && (
              <LinkField label="Link to the published notebook" link={linkTo('open', address.replaceAll(' ', '%20'))} />
            )}
          </div>
        </details>
      </div>
    </Dialog>
  );
}
