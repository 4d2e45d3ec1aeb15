import type { IterationRecord, JobRecord } from '../../../engine/core/events/records.ts';

export type Point = readonly [x: number, y: number];

/** One run of an iterative algorithm. */
export interface Convergence {
  key: string;
  name: string;
  rounds: number;
  figures: { title: string; points: Point[] }[];
}

const TITLES = new Map([
  ['change', 'Residual'],
  ['rmse', 'RMSE'],
  ['moved', 'Labels moved'],
]);

/** Turns a metric's name into a title: `activeVertices` becomes "Active vertices". */
export function metricTitle(name: string): string {
  const words = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return TITLES.get(name) ?? words.charAt(0).toUpperCase() + words.slice(1);
}

export function convergenceOf(job: JobRecord): Convergence[] {
  const byProcedure = new Map<number, IterationRecord[]>();
  for (const round of job.iterations) {
    const rounds = byProcedure.get(round.procedure) ?? [];
    // Rounds that are replayed after an executor is lost replace the original ones.
    while (rounds.length > 0 && rounds.at(-1)!.iteration >= round.iteration) rounds.pop();
    rounds.push(round);
    byProcedure.set(round.procedure, rounds);
  }
  return [...byProcedure].map(([procedure, rounds]) => {
    const { name, iteration, figures } = rounds.at(-1)!;
    const pointsOf = (figure: string): Point[] =>
      rounds.map((round): Point => [round.iteration, round.figures[figure]]).filter(([, y]) => Number.isFinite(y));
    return {
      key: `${job.id} ${procedure}`,
      name,
      rounds: iteration,
      figures: Object.keys(figures)
        .map((figure) => ({ title: metricTitle(figure), points: pointsOf(figure) }))
        .filter(({ points }) => points.length > 0),
    };
  });
}
