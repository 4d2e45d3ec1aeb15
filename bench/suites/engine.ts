import { inChromium } from '../harness/chromium.ts';
import { ratingsInput, MILLION_RATINGS } from '../harness/inputs.ts';
import { timingRow, type Suite, type Timing } from '../harness/suite.ts';

export const cases: Suite = {
  async 'trivial-action'() {
    const timing = await inChromium<Timing>(`
      const data = spark.read.csv('${ratingsInput(MILLION_RATINGS).name}')
      report(await timed(() => data.count(), { runs: 200 }))`);
    return [timingRow('A trivial action', timing)];
  },
};
