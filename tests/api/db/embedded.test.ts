import { describe } from 'vitest';
import { useSpark } from '../../support/spark.ts';
import { documentStoreSuite } from './suite.ts';

describe('the embedded store', () => {
  const { spark } = useSpark();
  documentStoreSuite(() => spark);
});
