import { expect, it } from 'vitest';
import { compile } from './rig.ts';

const specs = {
  x: {},
  y: {},
  end: { type: 'boolean' },
  list: { type: 'array' },
  words: { split: true },
  n: { type: 'integer' },
  flag: { enum: ['-l'] },
  dash: { allowLeadingDash: true },
  preset: { default: '-1h' },
};

it.each([
  ['git log {{x}}', { x: '--output=x' }],
  [['git', 'log', '{{x}}'], { x: '--output=x' }],
  ['ls ""\'{{x}}\'.txt | cat', { x: '-l' }],
  ['ls {{y}}{{x}}', { y: '', x: '-l' }],
  ['ls {{x}}-l', { x: '' }],
  ['ls $unset{{x}}', { x: '-l' }],
  ['ls "${unset:-{{x}}}"', { x: '-l' }],
  ['ls {{x}} --', { x: '-l' }],
  ['ls -- a; echo "$(ls {{x}})"', { x: '-l' }],
  ['ls {{#if end}}--{{/if}} {{x}}', { x: '-l', end: false }],
  ['sudo -- ls {{x}}', { x: '-l' }],
  ['find -- {{x}}', { x: '-delete' }],
  ['ls a{{list}}', { list: ['b', '-l'] }],
  ['ls {{#each list}}{{this}} {{/each}}', { list: ['b', '-l'] }],
  ['ls {{words}}', { words: 'a -l' }],
  ['ls "$_MCP_VAR_x"', { x: '-l' }],
  ['ls a$_MCP_VAR_x', { x: 'b -l' }],
  ['ls {{preset}}', { preset: '-l' }],
  ['f={{x}}; rm "$f"', { x: '-r' }],
  ['f={{x}}; g="$f.bak"; f=$g; rm "${g%/}"', { x: '-r' }],
  ['f=a{{x}}; rm $f', { x: 'b -r' }],
  ['f="-v {{x}}"; rm $f', { x: '-r' }],
  ['for f in {{list}}; do rm "$f"; done', { list: ['a', '-r'] }],
  ['a=(-v); a+=({{x}}); rm "${a[@]}"', { x: '-r' }],
  ['printf {{x}} a', { x: '-va' }],
])('refuses %j with %j', (command, args) => {
  expect(() => compile(command, specs).render(args)).toThrow(/take it for an option/);
});

it.each([
  ['ls -- {{x}}', { x: '-l' }],
  ['f={{x}}; rm -- "$f"; rm "./$f"', { x: '-r' }],
  ['f=/tmp/{{x}}; rm "$f"', { x: '-r -f' }],
  ['a=(-v -- {{x}}); rm "${a[@]}"', { x: '-r' }],
  ['printf "%s\\n" {{x}}', { x: '- item' }],
  ['sudo ls -- {{x}}', { x: '-l' }],
  ['ls {{#if end}}--{{/if}} {{x}}', { x: '-l', end: true }],
  ['ls --sort={{x}} ./{{x}}', { x: '-l' }],
  ['ls {{y}}{{x}} {{y}}-l', { y: 'a', x: '-l' }],
  ['a={{x}} cat <<< {{x}} > {{x}}', { x: '-l' }],
  ['ls "{{words}}"', { words: 'a -l' }],
  ['ls {{n}} {{flag}} {{dash}} {{preset}}', { n: -1, flag: '-l', dash: '-a', preset: '-1h' }],
])('accepts %j with %j', (command, args) => {
  expect(() => compile(command, specs).render(args)).not.toThrow();
});
