import type { ReactNode } from 'react';
import type { Inspection } from '../../io/files/inspect.ts';
import { Field } from '../components/field.tsx';
import { Choice } from './choice.tsx';
import type { ReadOptions } from './starter-cell.ts';

const SEPARATORS = [
  [',', 'Comma'],
  [';', 'Semicolon'],
  ['\t', 'Tab'],
  [' ', 'Spaces'],
  ['|', 'Bar'],
  ['::', 'Two colons'],
] as const;

const HEADERS = [
  [true, 'Column names'],
  [false, 'Data'],
] as const;

const DECIMALS = [
  [undefined, 'As found'],
  ['.', 'Point: 1,234.5'],
  [',', 'Comma: 1.234,5'],
] as const;

const DATES = [
  [undefined, 'As found'],
  ['dd/MM/yyyy', 'Day first'],
  ['MM/dd/yyyy', 'Month first'],
] as const;

const MODES = [
  [undefined, 'Stop the read'],
  ['dropmalformed', 'Skip and list them'],
  ['permissive', 'Fill with nulls'],
] as const;

const ENCODINGS = [
  [undefined, 'UTF-8'],
  ['windows-1252', 'Western (Windows)'],
  ['utf-16le', 'UTF-16'],
  ['utf-16be', 'UTF-16, big-endian'],
  ['macintosh', 'Western (Mac)'],
  ['windows-1250', 'Central European'],
  ['windows-1251', 'Cyrillic'],
  ['gb18030', 'Chinese, simplified'],
  ['big5', 'Chinese, traditional'],
  ['shift_jis', 'Japanese'],
  ['euc-kr', 'Korean'],
] as const;

/** These mean nothing once the file is cut into other columns, or read as something else. */
export const NO_COLUMNS = {
  src: undefined,
  dst: undefined,
  user: undefined,
  item: undefined,
  rating: undefined,
  timestamp: undefined,
};

interface LayoutControlsProps {
  options: ReadOptions;
  inspection: Inspection;
  isTable: boolean;
  onChange: (changes: ReadOptions) => void;
}

/** How the file's bytes become rows. The guesses are mostly right, so these are folded away until a read fails. */
export function LayoutControls({ options, inspection, isTable, onChange: set }: LayoutControlsProps): ReactNode {
  const { format, text, problem } = inspection;
  const isText = format === 'delimited';
  return (
    <details open={problem ? true : undefined}>
      <summary>How the file is written</summary>
      <div className="import-controls">
        {isText && (
          <>
            <Choice
              label="Separator"
              value={options.sep ?? text?.separator}
              entries={SEPARATORS}
              onChange={(sep) => set({ ...NO_COLUMNS, sep })}
            />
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
            <Field label="Missing value">
              <input
                placeholder="NA and the like"
                value={options.nullValue ?? ''}
                onChange={({ target }) => set({ nullValue: target.value || undefined })}
              />
            </Field>
          </>
        )}
        <Choice
          label="Encoding"
          value={options.encoding}
          entries={ENCODINGS}
          onChange={(encoding) => set({ encoding })}
        />
        {isTable && <Choice label="Bad rows" value={options.mode} entries={MODES} onChange={(mode) => set({ mode })} />}
      </div>
    </details>
  );
}
