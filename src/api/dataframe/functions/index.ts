export * from './aggregates.ts';
export * from './basics.ts';
export * from './collections.ts';
export * from './dates.ts';
export * from './maths.ts';
export * from './strings.ts';
