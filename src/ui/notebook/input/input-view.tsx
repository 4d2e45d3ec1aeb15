import { useId, useRef, useState, type ReactNode } from 'react';
import { withChoice, type Control, type ControlValue } from '../../../api/outputs/controls.ts';
import type { InputOutput } from '../../../api/outputs/output.ts';
import { useRunner, useWorkspace } from '../../workspace/workspace.ts';
import { RatingsView } from './ratings-view.tsx';
import './input.css';

/** Half a word is seldom worth a run. */
const TYPING_PAUSE_MS = 250;

interface ControlProps<C> {
  id: string;
  control: C;
  onChange: (value: ControlValue) => void;
}

/** Shows the user's latest choice, which the run that made the output may not have seen. */
export function InputView({
  cell,
  input: { key, label, control: sent },
}: {
  cell: string;
  input: InputOutput;
}): ReactNode {
  const workspace = useWorkspace();
  const id = useId();
  const choice = useRunner((runner) => runner.choiceOf(cell, key));
  const control = withChoice(sent, choice);
  const onChange = (value: ControlValue): void => workspace.choose(cell, key, value);
  if (control.type === 'ratings') return <RatingsView label={label} control={control} onChange={onChange} />;
  return (
    <div className="control field">
      <label htmlFor={id}>{label}</label>
      <Widget id={id} control={control} onChange={onChange} />
    </div>
  );
}

function Widget({ id, control, onChange }: ControlProps<Exclude<Control, { type: 'ratings' }>>): ReactNode {
  switch (control.type) {
    case 'slider': {
      const { min, max, step, value } = control;
      const range = { id, min, max, step, value };
      return (
        <div className="slider">
          <input type="range" {...range} onChange={({ target }) => onChange(target.valueAsNumber)} />
          <span aria-hidden>{value}</span>
        </div>
      );
    }
    case 'select':
      return (
        <select id={id} value={control.value} onChange={({ target }) => onChange(target.value)}>
          {control.options.map((option) => (
            <option key={option} value={option}>
              {option}
            </option>
          ))}
        </select>
      );
    case 'toggle':
      return (
        <div>
          <input id={id} type="checkbox" checked={control.value} onChange={({ target }) => onChange(target.checked)} />
        </div>
      );
    case 'text':
      return <TextBox id={id} control={control} onChange={onChange} />;
  }
}

function TextBox({ id, control, onChange }: ControlProps<{ value: string }>): ReactNode {
  const [text, setText] = useState(control.value);
  const pause = useRef<ReturnType<typeof setTimeout>>(undefined);
  const type = (typed: string): void => {
    setText(typed);
    clearTimeout(pause.current);
    pause.current = setTimeout(() => onChange(typed), TYPING_PAUSE_MS);
  };
  return <input id={id} value={text} spellCheck={false} onChange={({ target }) => type(target.value)} />;
}
