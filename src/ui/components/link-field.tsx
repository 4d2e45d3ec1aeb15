import { Check, Copy } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Field } from './field.tsx';

export function LinkField({ label, link }: { label: string; link: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState<string>();
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(link);
      setCopied(link);
    } catch {
      // The clipboard API is missing on plain HTTP. Focusing selects the link, so that the user can press Ctrl+C.
      input.current!.focus();
    }
  }
  return (
    <div className="link-field">
      <Field label={label}>
        <input ref={input} readOnly value={link} onFocus={({ target }) => target.select()} />
      </Field>
      <Button variant="primary" icon={copied === link ? Check : Copy} onClick={() => void copy()}>
        {copied === link ? 'Copied' : 'Copy'}
      </Button>
    </div>
  );
}
