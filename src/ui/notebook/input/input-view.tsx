import { Star } from 'lucide-react';
import { useId, useRef, useState, type ReactNode } from 'react';
import { MAX_STARS, withChoice, type Control, type ControlValue, type Stars } from '../../../api/outputs/controls.ts';
import type { InputOutput } from '../../../api/outputs/output.ts';
import { countOf } from '../../common/format.ts';
import { useRunner, useWorkspace } from '../../workspace/workspace.ts';
import './input.css';

/** Waits for a pause in typing, so that half a word does not start a run. */
const TYPING_PAUSE_MS = 250;

const STAR_COUNTS = Array.from({ length: MAX_STARS + 1 }, (_, stars) => stars);

interface ControlProps<C> {
  id: string;
  control: C;
  onChange: (value: ControlValue) => void;
}

/** Shows the user's latest choice, which may be newer than the run that produced the output. */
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

interface RatingsProps {
  label: string;
  control: Extract<Control, { type: 'ratings' }>;
  onChange: (value: Stars) => void;
}

function RatingsView({ label, control: { items, value }, onChange }: RatingsProps): ReactNode {
  const given = new Map(value);
  const rate = (item: string, stars: number): void => {
    const others = value.filter(([id]) => id !== item);
    onChange(stars === 0 ? others : [...others, [item, stars]]);
  };
  return (
    <fieldset className="ratings">
      <legend>{label}</legend>
      {items.map((item) => (
        <StarRow key={item.id} label={item.label} stars={given.get(item.id) ?? 0} onRate={(n) => rate(item.id, n)} />
      ))}
    </fieldset>
  );
}

/**
 * Radio buttons, for their keyboard handling. "Not rated" has no star: a click on the chosen star clears the rating.
 */
function StarRow({ label, stars, onRate }: { label: string; stars: number; onRate: (n: number) => void }): ReactNode {
  const name = useId();
  return (
    <div className="star-row" role="radiogroup" aria-label={label}>
      <span title={label}>{label}</span>
      {STAR_COUNTS.map((count) => (
        <label key={count} data-lit={count <= stars}>
          <input
            type="radio"
            name={name}
            aria-label={count === 0 ? 'Not rated' : countOf(count, 'star')}
            checked={count === stars}
            onChange={() => onRate(count)}
            onClick={() => count > 0 && count === stars && onRate(0)}
          />
          {count > 0 && <Star aria-hidden />}
        </label>
      ))}
    </div>
  );
}
