/** An AssemblyScript file, compiled by the plugin in assemblyscript.ts, in base64. */
declare module '*?wasm' {
  const code: string;
  export default code;
}
