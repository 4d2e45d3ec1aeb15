import { ListFilter, X } from 'lucide-react';
import { useEffect, useId, type ReactNode, type Ref } from 'react';
import { useStore } from '../../common/store.ts';
import { IconButton } from '../../components/button.tsx';
import { describeCondition, parseFilter } from '../../../engine/sql/browse/filter-syntax.ts';
import type { TableModel } from './table-model.ts';

const TYPING_PAUSE_MS = 200;

interface FilterBarProps {
  model: TableModel;
  text: string;
  onChange: (text: string) => void;
  onClose: () => void;
  ref: Ref<HTMLInputElement>;
}

export function FilterBar({ model, text, onChange, onClose, ref }: FilterBarProps): ReactNode {
  const { columns, rows } = model.table;
  const { filter } = useStore(model.state);
  const id = useId();
  useEffect(() => {
    const timer = setTimeout(() => model.setFilter(parseFilter(text, columns)), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [model, text, columns]);
  const numeric = columns.findLast((_, i) => typeof rows[0]?.[i] === 'number');
  return (
    <div className="table-filter">
      <ListFilter aria-hidden />
      <input
        ref={ref}
        aria-label="Filter the rows"
        aria-describedby={id}
        placeholder={`Filter by any text, or ${numeric ? `${numeric.name} > 10` : `${columns[0].name}: text`}`}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Escape') return;
          event.stopPropagation();
          onClose();
        }}
      />
      <IconButton icon={X} label="Remove the filter" onClick={onClose} />
      <p id={id}>
        {filter.map((condition, i) => (
          <span key={i}>{describeCondition(condition, columns)} </span>
        ))}
      </p>
    </div>
  );
}
