// The bundler and the test runner both give such an import as the file's text.
declare module '*?raw' {
  const text: string;
  export default text;
}
