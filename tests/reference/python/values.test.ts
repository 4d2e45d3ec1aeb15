import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const read = (name: string) => readFileSync(new URL(`values/${name}`, import.meta.url), 'utf8');
const notebook = useNotebook();
