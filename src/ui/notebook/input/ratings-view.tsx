import { Star } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { MAX_STARS, type Control, type Stars } from '../../../api/outputs/controls.ts';
import { countOf } from '../../common/format.ts';

const SCALE = Array.from({ length: MAX_STARS + 1 }, (_, stars) => stars);

interface RatingsProps {
  label: string;
  control: Extract<Control, { type: 'ratings' }>;
  onChange: (value: Stars) => void;
}

export function RatingsView({ label, control: { items, value }, onChange }: RatingsProps): ReactNode {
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

/** Radio buttons, for their keys. The first, for no rating, has no star: a click on the chosen star clears it too. */
function StarRow({ label, stars, onRate }: { label: string; stars: number; onRate: (n: number) => void }): ReactNode {
  const name = useId();
  return (
    <div className="star-row" role="radiogroup" aria-label={label}>
      <span title={label}>{label}</span>
      {SCALE.map((count) => (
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
