import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useState, useId, type KeyboardEvent, type ReactNode } from 'react';
import type { GraphOutput, GraphPart, Vertices } from '../../../api/outputs/graph-outputs.ts';
import { matcherFor, MAX_MATCHES } from '../../../engine/graph/view/match.ts';
import { countOf } from '../../common/format.ts';
import { useAsk } from '../context/output-context.ts';
import { labelOf } from './graph-part.ts';
import type { Exploration } from './use-exploration.ts';

const TYPING_PAUSE_MS = 150;

interface Matches extends Vertices {
  total: number;
  /** Says why only the drawn vertices were searched, if the graph has others. */
  caveat?: string;
  /** Whether the search of the whole graph has yet to answer. */
  isPending?: boolean;
}

function searchedColumns({ columns }: GraphOutput): number[] {
  return [...columns.keys()].filter((column) => column === 0 || !columns[column].isNumeric);
}

function matchDrawn(output: GraphOutput, { ids, values }: GraphPart, search: string): Matches {
  const searched = searchedColumns(output).map((column) => values[column]);
  const qualityOf = matcherFor(search);
  const qualities = ids.map((_, v) => Math.max(...searched.map((column) => qualityOf(`${column[v] ?? ''}`))));
  const matching = [...ids.keys()].filter((v) => qualities[v] > 0);
  const top = matching.toSorted((a, b) => qualities[b] - qualities[a]).slice(0, MAX_MATCHES);
  return {
    ids: top.map((v) => ids[v]),
    values: values.map((column) => top.map((v) => column[v])),
    total: matching.length,
  };
}

/** The vertices that match `search`. Only drawn ones, until the kernel has searched them all and `onAnswer` is called. */
function useMatches(
  output: GraphOutput,
  part: GraphPart,
  search: string,
  onAnswer: (best: string | undefined) => void,
): Matches {
  const ask = useAsk();
  const drawn = useMemo(() => matchDrawn(output, part, search), [output, part, search]);
  const [reply, setReply] = useState<{ search: string; found: Matches | Error }>();
  const isEnough = search === '' || part.ids.length === output.totalVertices;
  const receive = useEffectEvent((found: Matches | Error) => {
    setReply({ search, found });
    onAnswer((found instanceof Error ? drawn : found).ids[0]);
  });
  useEffect(() => {
    if (isEnough || !ask) return undefined;
    const stop = new AbortController();
    const settle = (found: Matches | Error): unknown => stop.signal.aborted || receive(found);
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
  if (reply?.search !== search) return { ...drawn, caveat: 'Searching the whole graph…', isPending: true };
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
  const search = text.trim();
  // An Enter that came before the answer waits for it, since a better match may not be drawn.
  const [hasEntered, setHasEntered] = useState(false);
  const matches = useMatches(output, part, search, (best) => {
    setHasEntered(false);
    if (hasEntered && best !== undefined) choose(best);
  });
  const { ids, values, total, caveat, isPending } = matches;
  const active = Math.min(wanted, ids.length - 1);
  useEffect(() => {
    if (isOpen) document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, isOpen, active]);

  function choose(vertexId: string): void {
    const vertex = part.ids.indexOf(vertexId);
    if (vertex >= 0) select(vertex);
    else expand?.(vertexId);
    setHasEntered(false);
    setIsOpen(false);
  }

  function handleKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step || event.key === 'Escape') setHasEntered(false);
    if (step) {
      setWanted(isOpen ? (active + step + ids.length) % ids.length || 0 : 0);
      setIsOpen(true);
    } else if (event.key === 'Enter' && isOpen && isPending && wanted === 0) setHasEntered(true);
    else if (event.key === 'Enter' && isOpen && active >= 0) choose(ids[active]);
    else if (event.key === 'Escape' && isOpen) setIsOpen(false);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The value that matched, unless that is the label. */
  function reasonFor(match: number): string | undefined {
    const qualityOf = matcherFor(search);
    if (qualityOf(labelOf(matches, match, roles.label)) > 0) return undefined;
    const texts = searchedColumns(output).map((column) => `${values[column][match] ?? ''}`);
    return texts.find((value) => qualityOf(value) > 0);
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
          setHasEntered(false);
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
              <li key={i} id={`${id}-${i}`} role="option" aria-selected={i === active} onClick={() => choose(vertexId)}>
                <span dir="auto">{labelOf(matches, i, roles.label)}</span> <span className="muted">{reasonFor(i)}</span>{' '}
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
