declare module 'virtual:api-outline' {
  const outline: import('./outline.ts').Outline;
  export default outline;
}
