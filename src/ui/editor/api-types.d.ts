declare module 'virtual:api-types' {
  const declarationsByPath: Record<string, string>;
  export default declarationsByPath;
}
