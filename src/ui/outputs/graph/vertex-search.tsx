import { Search } from 'lucide-react';
import { useEffect, useId, useState, type KeyboardEvent, type ReactNode } from 'react';
import { matchQuality } from '../../../engine/graph/view/match.ts';
import { countOf } from '../../common/format.ts';
import { labelOf } from './graph-part.ts';
import type { Exploration } from './use-exploration.ts';
import { searchedColumns, useMatches } from './use-matches.ts';

/** With nothing typed it lists the vertices that matter most. */
export function VertexSearch({ exploration }: { exploration: Exploration }): ReactNode {
  const { output, part, roles, select, expand } = exploration;
  const id = useId();
  const [text, setText] = useState('');
  const [isOpen, setIsOpen] = useState(false);
  const [wanted, setWanted] = useState(0);
  const search = text.trim().toLowerCase();
  const matches = useMatches(output, part, search);
  const { ids, values, total, caveat } = matches;
  const active = Math.min(wanted, ids.length - 1);
  useEffect(() => {
    if (isOpen) document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, isOpen, active]);

  function choose(match: number): void {
    const vertex = part.ids.indexOf(ids[match]);
    if (vertex >= 0) select(vertex);
    else expand?.(ids[match]);
    setIsOpen(false);
  }

  function handleKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      setWanted(isOpen ? (active + step + ids.length) % ids.length || 0 : 0);
      setIsOpen(true);
    } else if (event.key === 'Enter' && isOpen && active >= 0) choose(active);
    else if (event.key === 'Escape' && isOpen) setIsOpen(false);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The value that matched, unless that is the label. */
  function reasonFor(match: number): string | undefined {
    if (matchQuality(labelOf(matches, match, roles.label), search) > 0) return undefined;
    const texts = searchedColumns(output).map((column) => `${values[column][match] ?? ''}`);
    return texts.find((value) => matchQuality(value, search) > 0);
  }

  return (
    <div className="vertex-search">
      <Search aria-hidden />
      <input
        role="combobox"
        aria-label="Find a vertex"
        placeholder="Find a vertex"
        aria-expanded={isOpen}
        aria-controls={id}
        aria-activedescendant={isOpen && active >= 0 ? `${id}-${active}` : undefined}
        autoComplete="off"
        spellCheck={false}
        value={text}
        onChange={({ target }) => {
          setText(target.value);
          setWanted(0);
          setIsOpen(true);
        }}
        onClick={() => setIsOpen(true)}
        onBlur={() => setIsOpen(false)}
        onKeyDown={handleKey}
      />
      {isOpen && (
        // The focus stays in the input, whose blur would close the list before a click arrived.
        <div className="popover" onMouseDown={(event) => event.preventDefault()}>
          <ul id={id} role="listbox" aria-label="Matching vertices">
            {ids.map((vertexId, i) => (
              <li key={i} id={`${id}-${i}`} role="option" aria-selected={i === active} onClick={() => choose(i)}>
                <span>{labelOf(matches, i, roles.label)}</span> <span className="muted">{reasonFor(i)}</span>{' '}
                {!part.ids.includes(vertexId) && <span className="badge">not drawn</span>}
              </li>
            ))}
          </ul>
          <p role="status">
            {search === '' ? 'Type an id, or part of any text.' : (caveat ?? countOf(total, 'match', 'matches'))}
          </p>
        </div>
      )}
    </div>
  );
}
