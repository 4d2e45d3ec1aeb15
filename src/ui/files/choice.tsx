import type { ReactNode } from 'react';
import { Field } from '../components/field.tsx';

type Entries<T> = readonly (readonly [value: T, label: string])[];

export function Choice<T>({
  label,
  value,
  entries,
  onChange,
}: {
  label: string;
  value: T;
  entries: Entries<T>;
  onChange: (value: T) => void;
}): ReactNode {
  const chosen = entries.findIndex(([candidate]) => candidate === value);
  return (
    <Field label={label}>
      <select value={chosen} onChange={({ target }) => onChange(entries[Number(target.value)][0])}>
        {chosen < 0 && <option value={-1} disabled />}
        {entries.map(([, text], i) => (
          <option key={i} value={i}>
            {text}
          </option>
        ))}
      </select>
    </Field>
  );
}
