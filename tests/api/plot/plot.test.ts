import * as ObservablePlot from '@observablehq/plot';
import { expect, test } from 'vitest';
import { toOutput, type Displayable, type PlotCall, type PlotOutput } from '../../../src/api/outputs/output.ts';
import { PLOT_FUNCTIONS, UNAVAILABLE } from '../../../src/api/plot/names.ts';
import { Plot } from '../../../src/api/plot/recorder.ts';
import { useSpark } from '../../support/spark.ts';

const { spark } = useSpark({ executors: 1 });
const rows = [
  { name: 'b', n: 2 },
  { name: 'c', n: 3 },
  { name: 'a', n: 1 },
];

async function shown(plot: unknown) {
  const { call } = structuredClone(await (plot as Displayable)[toOutput]()) as PlotOutput;
  return call.args[0] as { marks: PlotCall[]; facet: { data: unknown } };
}

const argumentsOf = async (mark: unknown) => (await shown(mark)).marks[0].args;

test('every export of Observable Plot is recorded, or refused by name', () => {
  expect([...PLOT_FUNCTIONS, ...UNAVAILABLE, 'identity', 'indexOf'].sort()).toEqual(Object.keys(ObservablePlot).sort());
  expect(() => Plot.valueof).toThrow('Plot.valueof is not available');
  expect(() => Plot.barry).toThrow('Did you mean "barY"?');
});

test('a bare mark, mark.plot() and Plot.plot give the same call', async () => {
  const mark = Plot.barY(rows, { x: 'name', y: 'n' });
  const expected = { marks: [{ $plotCall: 'barY', args: [rows, { x: 'name', y: 'n' }] }] };
  expect(await shown(mark)).toEqual(expected);
  expect(await shown(mark.plot({ height: 9 }))).toEqual({ ...expected, height: 9 });
  expect(await shown(Plot.plot({ marks: [mark] }))).toEqual(expected);
});

test('accessors become their values, wherever a channel can stand', async () => {
  const twice = (row) => row.n * 2;
  const [, options] = await argumentsOf(
    Plot.dot(rows, {
      x: twice,
      y: Plot.indexOf,
      fill: { value: twice, scale: 'color' },
      channels: { Double: twice },
      sort: (a, b) => a.name.localeCompare(b.name),
    }),
  );
  const values = [4, 6, 2];
  expect(options).toEqual({
    x: values,
    y: [0, 1, 2],
    fill: { value: values, scale: 'color' },
    channels: { Double: values },
    sort: [1, 2, 0],
  });
});

test('accessors are evaluated inside transforms, and beside a spread one', async () => {
  const [, binned] = await argumentsOf(Plot.rectY(rows, Plot.binX({ y: 'count' }, { x: (row) => -row.n })));
  expect(binned).toEqual({ $plotCall: 'binX', args: [{ y: 'count' }, { x: [-2, -3, -1] }] });
  const [, spread] = await argumentsOf(
    Plot.barY(rows, { ...Plot.filter((row) => row.n > 1, { y: 'n' }), fill: (row) => row.name }),
  );
  expect(spread).toEqual({ $plotCall: 'filter', args: [[true, true, false], { y: 'n' }], fill: ['b', 'c', 'a'] });
});

test('a DataFrame is collected once, and is the same array for the facet and the mark', async () => {
  const frame = spark.createDataFrame(rows);
  const { facet, marks } = await shown(
    Plot.dot(frame, { x: (row) => row.n }).plot({ facet: { data: frame, x: 'name' } }),
  );
  expect(marks[0].args).toEqual([rows, { x: [2, 3, 1] }]);
  expect(facet.data).toBe(marks[0].args[0]);
});

test.each([
  [Plot.plot({ y: { tickFormat: (n) => `${n}%` } }), /function for tickFormat.*format as text/],
  [Plot.barY(rows, Plot.groupX({ y: (group) => group.length }, { x: 'name' })), /function for y/],
  [Plot.text(rows, Plot.groupX({ y: 'count' }, { x: 'name', text: (group) => group.length })), /function for text/],
  [Plot.dot(rows, { x: 'nmae' }), /no column "nmae" for x. Did you mean "name"/],
  [Plot.dot(Promise.resolve(rows)), /`await` missing/],
  [Plot.dot(new Float64Array(200_001)), /at most 200,000 rows/],
  [Plot.binX(), /not a mark/],
])('what would be drawn wrongly is refused (%#)', async (plot, message) => {
  await expect(shown(plot)).rejects.toThrow(message);
});
