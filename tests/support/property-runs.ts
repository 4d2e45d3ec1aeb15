/** Options for a seeded property test. The reference project runs it again on more cases. */
export function propertyRuns(quickRuns: number) {
  return { seed: 1, numRuns: quickRuns * Number(process.env.PROPERTY_SCALE ?? 1) };
}
