import type { ReactNode } from 'react';
import type { Inspection } from '../../io/files/inspect/inspect.ts';
import { useStore } from '../common/store.ts';
import { Field } from '../components/field.tsx';
import { withFolders, userFiles } from '../persistence/user-files.ts';
import type { ReadOptions } from './starter-cell.ts';
import type { Choices } from './use-inspection.ts';

const KINDS = [
  ['graph', 'Graph'],
  ['ratings', 'Ratings'],
  ['table', 'Table'],
] as const;
const DIRECTIONS = [
  [true, 'Directed'],
  [false, 'Undirected'],
] as const;

const ROLES = {
  graph: [
    ['src', 'Source'],
    ['dst', 'Target'],
  ],
  ratings: [
    ['user', 'User'],
    ['item', 'Item'],
    ['rating', 'Rating'],
    ['timestamp', 'Time'],
  ],
  table: [],
} as const;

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

/** Clears the column roles, which are invalid once the file is split into different columns or read as another kind. */
const NO_COLUMNS = {
  src: undefined,
  dst: undefined,
  user: undefined,
  item: undefined,
  rating: undefined,
  timestamp: undefined,
};

interface ControlsProps {
  name: string;
  choices: Choices;
  inspection: Inspection;
  onChange: (choices: Choices) => void;
}

/** Each control shows the user's choice, or else the detected value. Only choices become options in the cell. */
export function ImportControls({ name, choices, inspection, onChange }: ControlsProps): ReactNode {
  const { options } = choices;
  const { format, names, assignments, text } = inspection;
  const kind = choices.kind ?? inspection.kind;
  const otherFiles = withFolders(useStore(userFiles)).filter((file) => file.name !== name);
  const set = (changes: ReadOptions): void => onChange({ ...choices, options: { ...options, ...changes } });
  const isTable = format === 'delimited' || format === 'json' || format === 'parquet';
  const columns = (names ?? []).map((column, field) =>
    text?.hasHeader === false ? ([field, `Column ${field + 1}`] as const) : ([column, column] as const),
  );
  const detected = (role: string): string | number | undefined =>
    columns[assignments?.find((found) => found.role === role)?.field ?? -1]?.[0];

  /** Choosing a column that already has another role swaps the two roles. */
  function chooseColumn(role: keyof typeof NO_COLUMNS, column: string | number | false): void {
    const holder = ROLES[kind].find(
      ([other]) => other !== role && (options[other] ?? detected(other)) === column && column !== false,
    )?.[0];
    onChange({
      kind,
      options: { ...options, ...(holder && { [holder]: options[role] ?? detected(role) }), [role]: column },
    });
  }

  return (
    <>
      <div className="import-controls">
        {isTable && (
          <Choice
            label="Read as"
            value={kind}
            entries={KINDS}
            onChange={(chosen) =>
              onChange({
                kind: chosen,
                options: { ...options, ...NO_COLUMNS, directed: undefined, vertices: undefined },
              })
            }
          />
        )}
        {names &&
          ROLES[kind].map(([role, label], i) => (
            <Choice<string | number | false>
              key={role}
              label={label}
              value={options[role] ?? detected(role) ?? false}
              entries={i < 2 ? columns : [...columns, [false, 'None']]}
              onChange={(column) => chooseColumn(role, column)}
            />
          ))}
        {kind === 'graph' && (
          <Choice
            label="Edges"
            value={options.directed ?? inspection.directed ?? true}
            entries={DIRECTIONS}
            onChange={(directed) => set({ directed })}
          />
        )}
        {kind === 'graph' && isTable && otherFiles.length > 0 && (
          <Choice
            label="Vertex file"
            value={options.vertices}
            entries={[[undefined, 'None'], ...otherFiles.map((file) => [file.name, file.name] as const)]}
            onChange={(vertices) => set({ vertices })}
          />
        )}
      </div>
      {format !== 'parquet' && (
        <ParsingControls options={options} inspection={inspection} isTable={isTable} onChange={set} />
      )}
    </>
  );
}

interface ParsingControlsProps {
  options: ReadOptions;
  inspection: Inspection;
  isTable: boolean;
  onChange: (changes: ReadOptions) => void;
}

/** The parsing options. Detection is usually right, so they are collapsed unless reading fails. */
function ParsingControls({ options, inspection, isTable, onChange: set }: ParsingControlsProps): ReactNode {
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

type Entries<T> = readonly (readonly [value: T, label: string])[];

function Choice<T>({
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
