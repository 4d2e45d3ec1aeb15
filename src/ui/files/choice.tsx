import { useState, type ReactNode } from 'react';
import { Field } from '../components/field.tsx';

export type Entries<T> = readonly (readonly [value: T, label: string])[];

interface ChoiceProps<T> {
  label: string;
  value: T;
  entries: Entries<T>;
  onChange: (value: T) => void;
}

/** A value that is not among the entries, such as one that a message advised, is shown as it is. */
export function Choice<T>({ label, value, entries, onChange }: ChoiceProps<T>): ReactNode {
  const chosen = entries.findIndex(([candidate]) => candidate === value);
  return (
    <Field label={label}>
      <select value={chosen} onChange={({ target }) => onChange(entries[Number(target.value)][0])}>
        {chosen < 0 && (
          <option value={-1} disabled>
            {typeof value === 'string' ? value : 'Choose…'}
          </option>
        )}
        {entries.map(([, text], i) => (
          <option key={i} value={i}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}

/** Controls that are folded away until they are needed. They then stay open, so that the one in use keeps the focus. */
export function FoldedControls({
  title,
  isNeeded,
  children,
}: {
  title: string;
  isNeeded: boolean;
  children: ReactNode;
}): ReactNode {
  const [wasNeeded, setWasNeeded] = useState(isNeeded);
  if (isNeeded && !wasNeeded) setWasNeeded(true);
  return (
    <details open={wasNeeded}>
      <summary>{title}</summary>
      <div className="import-controls">{children}</div>
    </details>
  );
}
