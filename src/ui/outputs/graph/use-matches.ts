import { useEffect, useMemo, useState } from 'react';
import type { GraphOutput, GraphPart, Vertices } from '../../../api/outputs/graph-outputs.ts';
import { matchQuality, MAX_MATCHES } from '../../../engine/graph/view/match.ts';
import { useAsk } from '../context/output-context.ts';

const TYPING_PAUSE_MS = 150;

export interface Matches extends Vertices {
  total: number;
  /** Why these are only of the drawn vertices, if there are others. */
  caveat?: string;
}

export function searchedColumns({ columns }: GraphOutput): number[] {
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

/** The drawn vertices that match `search`, which is in lower case, until the kernel has searched them all. */
export function useMatches(output: GraphOutput, part: GraphPart, search: string): Matches {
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
