import type { Evaluation, Measures } from '../../algorithms/recommend/model/evaluate.ts';
import type { ModelSummary } from '../../algorithms/recommend/model/trainers.ts';
import type { TableOutput } from '../outputs/output.ts';

export function rounded(figure: number): number {
  return Number(figure.toFixed(4));
}

/** The model beside its baseline, with one measure in each row. */
export function evaluationTable(
  evaluation: Evaluation,
  k: number,
  { predicts, hasRatings }: ModelSummary,
): TableOutput {
  const { baseline, scored, unknown } = evaluation;
  const row = (label: string, name: keyof Measures, note: string): unknown[] => [
    label,
    rounded(evaluation[name]),
    rounded(baseline[name]),
    note,
  ];
  // The baseline predicts ratings, so its errors are not comparable with those of a model that predicts 0 or 1.
  const errorRow = (label: string, name: keyof Measures): unknown[] =>
    predicts === 'rating'
      ? row(label, name, 'lower is better; the baseline is biases alone')
      : [
          label,
          rounded(evaluation[name]),
          hasRatings ? null : rounded(baseline[name]),
          'against 1 for a like: judge this model by its lists',
        ];
  const rows = [
    errorRow('RMSE', 'rmse'),
    errorRow('MAE', 'mae'),
    row(`NDCG@${k}`, 'ndcg', 'higher is better; the baseline is the most popular items'),
    row(`Precision@${k}`, 'precision', 'share of a list that is in the test data'),
    row(`Recall@${k}`, 'recall', "share of a user's test items that are on their list"),
    row(`MAP@${k}`, 'map', 'mean average precision'),
    row('Coverage', 'coverage', "share of items on anyone's list"),
    ['Scored rows', scored, scored, 'user and item were both in training'],
    ['Unknown rows', unknown, unknown, 'left out of RMSE and MAE'],
  ];
  const columns = [
    { name: 'measure', type: 'string' },
    { name: 'model', type: 'double' },
    { name: 'baseline', type: 'double' },
    { name: 'note', type: 'string' },
  ];
  return { kind: 'table', columns, rows, totalRows: rows.length };
}
