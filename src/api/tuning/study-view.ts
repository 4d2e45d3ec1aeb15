// The live display of a search: a summary, a plot of scores, a plot of ranks, and a table of trials.
import { type Params, describeParams } from '../../algorithms/tuning/search-space.ts';
import type { Search, Trial } from '../../algorithms/tuning/successive-halving.ts';
import { describeValue } from '../../engine/core/common/options.ts';
import { percentOf } from '../../engine/sampling/sample-names.ts';
import { toOutput, type Displayable, type Output, type SummaryOutput, type TableOutput } from '../outputs/output.ts';
import { Plot } from '../plot/recorder.ts';
import type { Session } from '../session/session.ts';
import { criterionFact, scoreLabel, type Criterion } from './criterion.ts';
import { describeRound, roundedScore } from './study.ts';

const MIN_MS_BETWEEN_DRAWS = 250;
const MAX_LABELS = 8;
const LABEL_WIDTH_PER_LETTER = 5.6;
const MAX_LABEL_CHARACTERS = 44;

type Status = 'Tuning' | 'Tuned' | 'Tuning ended early';

function describeStability(trials: Trial[], leader: Trial): string {
  const earlier = trials.filter(({ params, fraction }) => params === leader.params && fraction < leader.fraction);
  if (earlier.length === 0) return 'Not known from one sample';
  const places = earlier.map(({ place, fraction }) => `${place ? `No. ${place}` : 'failed'} on ${percentOf(fraction)}`);
  return `${earlier.at(-1)!.place === 1 ? 'Yes' : 'No'}: it was ${places.join(', ')}`;
}

function summaryOf(search: Search, criterion: Criterion, leader: Trial | undefined, title: Status): SummaryOutput {
  const { trials, candidates, fractions } = search;
  const failed = trials.filter(({ error }) => error !== undefined).length;
  const rounds = fractions.map(
    (size) => `${trials.filter(({ fraction }) => fraction === size).length} on ${percentOf(size)}`,
  );
  const facts = [
    criterionFact(criterion),
    { name: 'Candidates', value: String(candidates.length) },
    { name: 'Trials', value: rounds.join(', ') + (failed > 0 ? ` (${failed} failed)` : '') },
  ];
  if (leader) {
    const value = `${describeParams(leader.params)}: ${roundedScore(leader.score!)} on ${describeRound(leader.fraction, search)}`;
    facts.push(
      { name: title === 'Tuned' ? 'Winner' : 'In the lead', value },
      { name: 'Holds as the sample grows', value: describeStability(trials, leader) },
    );
  }
  return { kind: 'summary', title, facts };
}

function plotOutput(options: Parameters<typeof Plot.plot>[0]): Output {
  return (Plot.plot(options) as unknown as Displayable)[toOutput]() as Output;
}

function pointsOf({ trials }: Search) {
  return trials.flatMap(({ params, fraction, score, place }, i) =>
    score === undefined
      ? []
      : [{ trial: i + 1, sample: percentOf(fraction), score, place, candidate: describeParams(params) }],
  );
}

function scoresPlot(search: Search, criterion: Criterion): Output {
  const last = Math.max(search.candidates.length, search.trials.length) + 1;
  const marks = [
    Plot.dot(pointsOf(search), {
      x: 'trial',
      y: 'score',
      fill: 'sample',
      r: 4,
      channels: { candidate: 'candidate' },
      tip: true,
    }),
  ];
  return plotOutput({
    height: 200,
    x: { label: 'Trial', ticks: Math.min(10, last), domain: [0, last], tickFormat: 'd' },
    y: {
      label: `${scoreLabel(criterion)} (${criterion.goal === 'min' ? 'lower' : 'higher'} is better)`,
      grid: true,
      nice: true,
    },
    color: { domain: search.fractions.map(percentOf), legend: true },
    marks,
  });
}

/** Each candidate's rank on each sample. A stable winner is a level line along the top. */
function rankPlot(search: Search, leader: Trial | undefined): Output {
  const points = pointsOf(search);
  const winner = points.filter(({ candidate }) => leader && candidate === describeParams(leader.params));
  const labels = points
    .filter(({ sample, place }) => sample === winner.at(-1)?.sample && place! <= MAX_LABELS)
    .map((point) => ({ ...point, label: point.candidate.slice(0, MAX_LABEL_CHARACTERS) }));
  const line = { x: 'sample', y: 'place', z: 'candidate', curve: 'bump-x' } as const;
  return plotOutput({
    height: 220,
    marginRight: 20 + LABEL_WIDTH_PER_LETTER * Math.max(0, ...labels.map(({ label }) => label.length)),
    x: { label: 'Sample', type: 'point', domain: search.fractions.map(percentOf), padding: 0.08 },
    y: {
      label: 'Place',
      type: 'log',
      domain: [Math.max(2, search.candidates.length), 1],
      ticks: [1, 2, 3, 5, 10, 20, 50, 100].filter((place) => place <= search.candidates.length),
      tickFormat: 'd',
      inset: 8,
    },
    marks: [
      Plot.line(points, { ...line, strokeOpacity: 0.25 }),
      Plot.dot(points, {
        x: 'sample',
        y: 'place',
        r: 2.5,
        fill: 'currentColor',
        fillOpacity: 0.45,
        title: 'candidate',
        tip: true,
      }),
      Plot.line(winner, { ...line, stroke: 'var(--accent)', strokeWidth: 2.5, marker: 'dot' }),
      Plot.text(labels, { x: 'sample', y: 'place', text: 'label', textAnchor: 'start', dx: 10 }),
    ],
  });
}

/** The largest sample first, and on each the best first. */
function trialsTable({ trials, candidates }: Search): TableOutput {
  const names = Object.keys(candidates[0]);
  const isNumeric = (name: string): boolean => candidates.every((params) => typeof params[name] === 'number');
  const shown = (params: Params, name: string): unknown =>
    isNumeric(name) || typeof params[name] === 'string' ? params[name] : describeValue(params[name]);
  const hasErrors = trials.some(({ error }) => error !== undefined);
  const columns = [
    { name: 'sample', type: 'string' },
    { name: 'place', type: 'bigint' },
    ...names.map((name) => ({ name, type: isNumeric(name) ? 'double' : 'string' })),
    { name: 'score', type: 'double' },
    { name: 'seconds', type: 'double' },
    ...(hasErrors ? [{ name: 'error', type: 'string' }] : []),
  ];
  const rows = trials
    .toSorted((a, b) => b.fraction - a.fraction || (a.place ?? trials.length) - (b.place ?? trials.length))
    .map(({ fraction, place, params, score, seconds, error }) => [
      percentOf(fraction),
      place ?? null,
      ...names.map((name) => shown(params, name)),
      score === undefined ? null : roundedScore(score),
      Number(seconds.toFixed(3)),
      ...(hasErrors ? [error ?? null] : []),
    ]);
  return { kind: 'table', columns, rows, totalRows: rows.length };
}

let viewCount = 0;

export class StudyView {
  private readonly key = `tune-${viewCount++}`;
  private readonly run: number | undefined;
  private lastDrawn = -Infinity;

  constructor(
    private readonly session: Session,
    private readonly search: Search,
    private readonly criterion: Criterion,
  ) {
    this.run = session.origin.run;
  }

  show(status: Status): void {
    const { search, session, criterion } = this;
    const isFinal = status !== 'Tuning';
    const isTooSoon = !isFinal && performance.now() - this.lastDrawn < MIN_MS_BETWEEN_DRAWS;
    // Once another cell has begun, whatever is displayed would go under that one.
    if (isTooSoon || session.origin.run !== this.run) return;
    this.lastDrawn = performance.now();
    const leader = search.trials.findLast(({ place }) => place === 1);
    const ranks = search.fractions.length > 1 ? [rankPlot(search, leader)] : [];
    [
      summaryOf(search, criterion, leader, status),
      scoresPlot(search, criterion),
      ...ranks,
      trialsTable(search),
    ].forEach((output, i) => {
      session.display({ [toOutput]: () => ({ ...output, live: { key: `${this.key}.${i}`, isFinal } }) });
    });
  }
}
