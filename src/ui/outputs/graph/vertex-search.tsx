import { Search } from 'lucide-react';
import { useEffect, useMemo, useState, useId, type KeyboardEvent, type ReactNode } from 'react';
import type { GraphOutput, GraphPart, Vertices } from '../../../api/outputs/graph-outputs.ts';
import { matchQuality, MAX_MATCHES } from '../../../engine/graph/view/match.ts';
import { countOf } from '../../common/format.ts';
import { useAsk } from '../context/output-context.ts';
import { labelOf } from './graph-part.ts';
import type { Exploration } from './use-exploration.ts';

const TYPING_PAUSE_MS = 150;

interface Matches extends Vertices {
  total: number;
  /** Says why only the drawn vertices were searched, if the graph has others. */
  caveat?: string;
}

function searchedColumns({ columns }: GraphOutput): number[] {
  return [...columns.keys()].filter((column) => column === 0 || !columns[column].isNumeric);
}

function matchDrawn(output: GraphOutput, { ids, values }: GraphPart, search: string): Matches {
  const searched = searchedColumns(output).map((column) => values[column]);
  const qualities = ids.map((_, v) =>
    Math.max(...searched.map((column) => matchQuality(`${column[v] ?? ''}`, search))),
  );
  const matching = [...ids.keys()].filter((v) => qualities[v] > 0);
  const top = matching.toSorted((a, b) => qualities[b] - qualities[a]).slice(0, MAX_MATCHES);
  return {
    ids: top.map((v) => ids[v]),
    values: values.map((column) => top.map((v) => column[v])),
    total: matching.length,
  };
}

/** The vertices that match the lower-case `search`. Only drawn ones, until the kernel has searched them all. */
function useMatches(output: GraphOutput, part: GraphPart, search: string): Matches {
  const ask = useAsk();
  const drawn = useMemo(() => matchDrawn(output, part, search), [output, part, search]);
  const [reply, setReply] = useState<{ search: string; found: Matches | Error }>();
  const isEnough = search === '' || part.ids.length === output.totalVertices;
  useEffect(() => {
    if (isEnough || !ask) return undefined;
    const stop = new AbortController();
    const settle = (found: Matches | Error): unknown => stop.signal.aborted || setReply({ search, found });
    const timer = setTimeout(
      () => void ask(output, 'findVertices', { text: search }, stop.signal).then(settle, settle),
      TYPING_PAUSE_MS,
    );
    return () => {
      clearTimeout(timer);
      stop.abort();
    };
  }, [ask, output, search, isEnough]);
  if (isEnough) return drawn;
  if (!ask) return { ...drawn, caveat: 'Only the drawn vertices are searched here.' };
  if (reply?.search !== search) return { ...drawn, caveat: 'Searching the whole graph…' };
  const { found } = reply;
  return found instanceof Error
    ? { ...drawn, caveat: `Only the drawn vertices were searched. ${found.message}` }
    : found;
}

/** A search box for vertices. While it is empty, it lists the most important ones. */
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
