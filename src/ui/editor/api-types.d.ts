declare module 'virtual:api-types' {
  const declarationsByPath: Record<string, string>;
  export default declarationsByPath;
}

declare module 'virtual:sql-functions' {
  const functions: { name: string; signature: string; description: string }[];
  export default functions;
}
