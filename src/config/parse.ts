import { Composer, CST, type Document, Lexer, Parser } from 'yaml';
import { errorAt } from './diagnostics.ts';
import type { SourceText } from './source-text.ts';
import { explainSyntax } from './syntax.ts';
import type { Diagnostic } from './types.ts';

const MAX_DEPTH = 64;
// Past this many the file is hardly YAML, and the rest are echoes of the first.
const MAX_SYNTAX_ERRORS = 50;

/** Drives the parser token by token, so that runaway nesting is stopped where it starts. */
export function parseYaml(source: SourceText): { documents: Document.Parsed[]; errors: Diagnostic[] } {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  for (const lexeme of new Lexer().lex(source.text)) {
    tokens.push(...parser.next(lexeme));
    // The stack also holds the document, and the scalar being read.
    if (parser.stack.length > MAX_DEPTH && parser.stack.filter(CST.isCollection).length > MAX_DEPTH) {
      const place = source.place(parser.offset, parser.offset);
      return { documents: [], errors: [errorAt(place, `the file is nested more than ${MAX_DEPTH} levels deep`)] };
    }
  }
  tokens.push(...parser.end());
  // YamlTree checks the keys: the library's own check takes quadratic time.
  const composer = new Composer({ uniqueKeys: false, schema: 'core' });
  const documents = [...composer.compose(tokens, true, source.text.length)];
  const errors = documents.flatMap((document) => document.errors).slice(0, MAX_SYNTAX_ERRORS);
  return { documents, errors: explainSyntax(source, errors) };
}
