import { expect, test } from 'vitest';
import { fileStem } from '../../../src/ui/common/download.ts';

test.each([
  ['हिन्दी में डेटा', 'हिन्दी-में-डेटा'],
  ['ข้อมูล: Week 1/2', 'ข้อมูล-week-1-2'],
  ['❤️ ../', 'notebook'],
])('the title %s gives the file name %s', (title, stem) => {
  expect(fileStem(title)).toBe(stem);
});
