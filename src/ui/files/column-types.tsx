import type { ReactNode } from 'react';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import { PREVIEW_COLUMNS } from '../../io/files/inspect/preview.ts';
import { Choice, FoldedControls } from './choice.tsx';
import type { ReadOptions } from './import-options.ts';

const TYPES = [
  ['string', 'Text'],
  ['bigint', 'Whole number'],
  ['double', 'Number'],
  ['decimal(18,2)', 'Money, 2 decimals'],
  ['date', 'Date'],
  ['timestamp', 'Date and time'],
  ['boolean', 'True or false'],
] as const;

/** The columns whose type can be set, by their names in the file. Without a preview their types are not known. */
function columnsOf({ names = [], assignments, preview }: Inspection): { name: string; type?: string }[] {
  if (!preview || !assignments) return names.slice(0, PREVIEW_COLUMNS).map((name) => ({ name }));
  return preview.columns.flatMap((column) => {
    const assignment = assignments.find(({ name }) => name === column.name);
    if (!assignment) return names.includes(column.name) ? column : [];
    // A rating is always a double.
    return assignment.role === 'rating' ? [] : { name: names[assignment.field], type: column.type };
  });
}

interface ColumnTypesProps {
  schema: ReadOptions['schema'];
  inspection: Inspection;
  onChange: (schema: Record<string, string> | undefined) => void;
}

export function ColumnTypes({ schema, inspection, onChange }: ColumnTypesProps): ReactNode {
  const chosen = new Map(typeof schema === 'object' ? Object.entries(schema as Record<string, string>) : []);
  const columns = columnsOf(inspection);
  // A type that stops the read must stay within reach, to be taken back.
  for (const name of chosen.keys()) if (!columns.some((column) => column.name === name)) columns.push({ name });

  function choose(name: string, type: string | undefined): void {
    if (type) chosen.set(name, type);
    else chosen.delete(name);
    onChange(chosen.size > 0 ? Object.fromEntries(chosen) : undefined);
  }

  if (columns.length === 0) return null;
  return (
    <FoldedControls title="Column types" isNeeded={chosen.size > 0}>
      {columns.map(({ name, type }) => (
        <Choice
          key={name}
          label={name}
          value={chosen.get(name)}
          entries={[[undefined, type && !chosen.has(name) ? `As found: ${type}` : 'As found'], ...TYPES]}
          onChange={(choice) => choose(name, choice)}
        />
      ))}
    </FoldedControls>
  );
}
