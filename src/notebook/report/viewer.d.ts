declare module 'virtual:report-viewer' {
  /** `scriptHash` is the script's SHA-256 in base 64. */
  const viewer: { script: string; scriptHash: string; style: string; licenses: string };
  export default viewer;
}
