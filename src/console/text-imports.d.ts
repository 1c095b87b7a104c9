// scripts/console-assets.js has the bundler give these.
declare module '*.hbs' {
  const template: TemplateSpecification;
  export default template;
}

declare module '*?asset' {
  const text: string;
  export default text;
}
