// Loading this module also registers every operator and task that the API can ask for, which is why the driver and the
// executors import it too.
import type { Session } from './session.ts';
import { SparkSession } from './spark.ts';

/** The names in scope in every cell. */
export interface Api {
  spark: SparkSession;
}

export function createApi(session: Session): Api {
  return {
    spark: new SparkSession(session),
  };
}
