import { load } from '../../algorithms/recommend/model/trainers.ts';
import type { Algorithm } from '../../algorithms/recommend/persistence/format.ts';
import { describeModel, loadedModel } from '../../algorithms/recommend/persistence/load.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { currentSite } from '../../engine/core/common/site.ts';
import { checkName } from '../../io/tables/catalog/file-names.ts';
import type { Session } from '../session/session.ts';
import { MODEL_KINDS } from './fit.ts';
import { TITLES, type RecommenderModel } from './model.ts';

export interface Loader<Loaded> {
  /** Opens what `model.save(name)` stored. It gives the saved model's results, without the data or training. */
  load(this: void, name: string): Promise<Loaded>;
}

/** With `only`, the loader refuses the models of other algorithms. */
export function loaderOf<Loaded extends RecommenderModel>(session: Session, only?: Algorithm): Loader<Loaded> {
  return {
    async load(given) {
      checkName('The name of a model', given);
      const site = currentSite();
      const { dial } = session;
      const { name, sample } = await dial.load({ kind: 'table', name: given }, dial.contextOf(session.origin));
      const stored = await session.run({ ...describeModel([], name), site });
      const { algorithm, settings } = stored;
      if (only && algorithm !== only) {
        const message = `"${name}" is a saved ${TITLES[algorithm]}, not an ${TITLES[only]}.`;
        throw new KindlingError(`${message} Recommender.load opens any model.`);
      }
      const reading = { ...loadedModel([], { name, stored }), site };
      dial.noteSample(reading, sample);
      const { plan, facts } = await session.checkpoint(reading, { name: TITLES[algorithm] }, (id) => ({
        ...load([reading], id),
        site,
      }));
      return new MODEL_KINDS[algorithm].ModelClass(session, plan, { ...facts, algorithm, settings }) as Loaded;
    },
  };
}
