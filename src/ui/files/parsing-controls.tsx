import type { ReactNode } from 'react';
import { isTableFormat } from '../../io/files/read-table.ts';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import { Field } from '../components/field.tsx';
import { Choice, FoldedControls } from './choice.tsx';
import {
  CENTURIES,
  DATES,
  DECIMALS,
  ENCODINGS,
  HEADERS,
  MODES,
  NO_COLUMNS,
  SEPARATORS,
  type ReadOptions,
} from './import-options.ts';

interface ParsingControlsProps {
  options: ReadOptions;
  inspection: Inspection;
  onChange: (changes: ReadOptions) => void;
}

/** The parsing options. Detection is usually right, so they are collapsed unless reading fails. */
export function ParsingControls({ options, inspection, onChange: set }: ParsingControlsProps): ReactNode {
  const { kind, format, text, problem } = inspection;
  const hasRows = kind !== 'lines' && format !== undefined && isTableFormat(format);
  const isGrid = hasRows && (format === 'delimited' || format === 'excel');
  return (
    <FoldedControls title="How the file is written" isNeeded={problem !== undefined}>
      {isGrid && (
        <>
          {format === 'delimited' && (
            <Choice
              label="Separator"
              value={options.sep ?? text?.separator}
              entries={SEPARATORS}
              onChange={(sep) => set({ ...NO_COLUMNS, sep })}
            />
          )}
          <Choice
            label="First row"
            value={options.header ?? text?.hasHeader}
            entries={HEADERS}
            onChange={(header) => set({ ...NO_COLUMNS, header })}
          />
          <Field label="Lines above the table">
            <input
              type="number"
              min={0}
              placeholder="As found"
              value={options.skipRows ?? ''}
              onChange={({ target }) =>
                set({ ...NO_COLUMNS, skipRows: /^\d+$/.test(target.value) ? Number(target.value) : undefined })
              }
            />
          </Field>
          <Choice
            label="Decimal mark"
            value={options.decimal}
            entries={DECIMALS}
            onChange={(decimal) => set({ decimal })}
          />
          <Choice
            label="Dates"
            value={options.dateFormat}
            entries={DATES}
            onChange={(dateFormat) => set({ dateFormat })}
          />
          <Choice
            label="Years of two digits"
            value={options.twoDigitYearStart}
            entries={CENTURIES}
            onChange={(twoDigitYearStart) => set({ twoDigitYearStart })}
          />
          <Field label="Missing value">
            <input
              placeholder="NA and the like"
              value={options.nullValue ?? ''}
              onChange={({ target }) => set({ nullValue: target.value || undefined })}
            />
          </Field>
        </>
      )}
      {format !== 'excel' && (
        <Choice
          label="Encoding"
          value={options.encoding}
          entries={ENCODINGS}
          onChange={(encoding) => set({ encoding })}
        />
      )}
      {hasRows && <Choice label="Bad rows" value={options.mode} entries={MODES} onChange={(mode) => set({ mode })} />}
    </FoldedControls>
  );
}
