// scripts/console-assets.js has the bundler give each of these as a string.
declare module '*.hbs' {
  const template: string;
  export default template;
}

declare module '*?asset' {
  const text: string;
  export default text;
}
