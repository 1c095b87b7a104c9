import { expect, it } from 'vitest';
import { compileText } from '../../../src/declared/template/text.ts';
import { parameters } from './rig.ts';

const known = parameters({ x: {}, n: { type: 'integer' }, list: { type: 'array' }, toString: { required: false } });
const args = { x: '<a & {{n}}>', n: 0, list: ['p', 'q'] };

it.each([
  ['{{x}} {{{x}}} {{.x}} {{ .x }}', '<a & {{n}}> '.repeat(4).trim()],
  ['a \n{{- .n -}} \n b {{~n~}} c', 'a0b0c'],
  ['{{"{{"}}.Names{{"}}"}} {{`{{.ID}}`}} {{ "a\\tb" }}', '{{.Names}} {{.ID}} a\tb'],
  ['\\{{.Names}} \\{{json .}} \\\\{{.n}}', '{{.Names}} {{json .}} \\0'],
  ['a{{/* {{x}} */}}{{! b }}{{!-- {{x}} --}}', 'a'],
  ['{"a":{"n":{{n}}}} {{{n}},1}', '{"a":{"n":0}} {0,1}'],
  ['{{list}}|{{#each .list}}{{.}}{{../n}}{{@root.n}}{{#if @first}},{{/if}}{{/each}}', 'p q|p00,q00'],
  ['{{#if n}}a{{else}}b{{/if}}{{#unless toString}}c{{/unless}}{{toString}}', 'ac'],
  ['{{#each list}}{{#if @index}},{{/if}}{{json this}}{{/each}}', '"p","q"'],
  ['[{{json x}},{{json .n}},{{json list}},{{json toString}}]', '["<a & {{n}}>",0,["p","q"],null]'],
  ['a\n{{#if x}}\nb\n{{/if}}\nc', 'a\nb\nc'],
])('renders %j', (source, expected) => {
  const { problems, render } = compileText(source, known);
  expect(problems).toEqual([]);
  expect(render(args)).toBe(expected);
});

it.each([
  ['{{.Names}}', 'write \\{{.Names}}'],
  ['{{json .Config}}', 'write \\{{json .Config}}'],
  ['{{lst}}', 'Did you mean "list"?'],
  ['{{constructor}}', 'names no parameter'],
  ['{{x.length}}', 'names no parameter'],
  ['{{this}}', 'only inside {{#each}}'],
  ['{{#each x}}{{/each}}', 'needs an array'],
  ['{{#with x}}{{/with}}', 'not supported'],
  ['{{if .x}}a{{end}}', '{{#if name}}'],
  ['{{> part}}', 'not supported'],
  ['{{#if x}}', 'not closed'],
  ['{{x', 'not closed'],
])('refuses %j', (source, message) => {
  expect(compileText(source, known).problems[0]).toMatchObject({
    severity: 'error',
    message: expect.stringContaining(message),
  });
});
