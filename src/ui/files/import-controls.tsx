import type { ReactNode } from 'react';
import type { Inspection } from '../../io/files/inspect.ts';
import { useStore } from '../common/store.ts';
import { Choice } from './choice.tsx';
import { withFolders } from './folders.ts';
import { userFiles } from '../persistence/user-files.ts';
import { LayoutControls, NO_COLUMNS } from './layout-controls.tsx';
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

interface ControlsProps {
  name: string;
  choices: Choices;
  inspection: Inspection;
  onChange: (choices: Choices) => void;
}

/** Each control shows the user's choice, or else the guess. Only choices become options of the cell. */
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
  const guessed = (role: string): string | number | undefined =>
    columns[assignments?.find((found) => found.role === role)?.field ?? -1]?.[0];

  /** Choosing the other end's column swaps the two. */
  function chooseColumn(role: keyof typeof NO_COLUMNS, column: string | number | false): void {
    const holder = ROLES[kind].find(
      ([other]) => other !== role && (options[other] ?? guessed(other)) === column && column !== false,
    )?.[0];
    onChange({
      kind,
      options: { ...options, ...(holder && { [holder]: options[role] ?? guessed(role) }), [role]: column },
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
              value={options[role] ?? guessed(role) ?? false}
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
        <LayoutControls options={options} inspection={inspection} isTable={isTable} onChange={set} />
      )}
    </>
  );
}
