import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../../src/support/errors.ts';
import { tempFolder } from '../../helpers/files.ts';
import { samples } from '../../helpers/quick.ts';
import { compile, run, start } from './rig.ts';

const SHELL_TEXT = [
  ...' \t\n\r\'"`$\\!*?[]{}()<>|&;#~=%-\x01\x7fé漢🙂',
  ...['$(touch made)', '`touch made`', '; touch made', 'a[$(touch made)]', '\nEOF\n', '\n_MCP_END\n', '{{x}}', '$HOME'],
];
const anyString = fc.oneof(
  { weight: 8, arbitrary: fc.string({ unit: fc.constantFrom(...SHELL_TEXT), maxLength: 12 }) },
  { weight: 3, arbitrary: fc.string({ unit: 'binary' }) },
  { weight: 1, arbitrary: fc.constantFrom('', '-n', 'a\0b', 'a\ud800') },
);

/** A template, and what it prints with V standing for the value. */
const CONTEXTS = [
  ["printf '<%s>' {{x}}", '<V>'],
  ["/usr/bin/printf '<%s>' a{{x}}b \"{{x}}\" '{{x}}'", '<aVb><V><V>'],
  [['printf', '<%s>', '{{x}}', "a '$b {{x}}"], "<V><a '$b V>"],
  ['printf \'<%s>\' "a {{x}}b" {{x}}{{x}}', '<a Vb><VV>'],
  ["printf '<%s>' 'a $b {{x}} \\'", '<a $b V \\>'],
  ["printf '<%s>' $'\\t{{x}}\\t' $\"{{x}}\"", '<\tV\t><V>'],
  ['printf \'<%s>\' ${{x}} "${{x}}" \'${{x}}\' "\\${{x}}"', '<$V><$V><$V><$V>'],
  ["printf '<%s>' \\\\{{x}} \"\\\\{{x}}\" '\\\\{{x}}' $'\\\\{{x}}'", '<\\V><\\V><\\V><\\V>'],
  ['printf %s "$(printf \'<%s>\' {{x}} "{{x}}")"', '<V><V>'],
  ["printf %s \"`printf '<%s>' {{x}} '{{x}}'`\"", '<V><V>'],
  ["cat <(printf '<%s>' {{x}}) | cat", '<V>'],
  ['cat <<EOF\n"{{x}}" \'{{x}}\' ${{x}} $(printf "<%s>" {{x}})\nEOF', '"V" \'V\' $V <V>\n'],
  ["cat <<'EOF'\n$a `b` \\\\{{x}} \\\n{{x}}\nEOF", '$a `b` \\V \\\nV\n'],
  ['cat <<-"A B" | cat\n\t{{x}}\n\tA B\necho end', 'V\nend\n'],
  ['printf %s "$(cat <<\'EOF\' | cat\n<{{x}}>\nEOF\n)"', '<V>'],
  ['cat <<< {{x}}', 'V\n'],
  ['v={{x}}; export w={{x}}; a=({{x}} "{{x}}"); printf \'<%s>\' "$v" "$w" "${a[@]}"', '<V><V><V><V>'],
  ['for v in {{x}}; do printf \'<%s>\' "$v"; done', '<V>'],
  ["printf '<%s>' ${u:-{{x}}} \"${u:-{{x}}}\" \"${u:-'{{x}}'}\" ${u:-'{{x}}'}", "<V><V><'V'><V>"],
  ['v=a{{x}}; u=b; printf \'<%s>\' "${v%{{x}}}" "${v%\'{{x}}\'}" "${u/b/{{x}}}"', '<a><a><V>'],
  ['case {{x}} in {{x}}z) ;; {{x}}) printf same;; esac; case zz in {{x}}) printf glob;; esac', 'same'],
  ['[[ {{x}} == {{x}} && a{{x}} =~ ^a({{x}}|"{{x}}")$ && zz != {{x}} ]] && printf same', 'same'],
  ["printf a # it's {{x}}\nprintf '<%s>' {{x}}", 'a<V>'],
  ["printf '<%s>' {{#if x}}\"{{else}}'{{/if}}a {{x}}{{#if x}}\"{{else}}'{{/if}}", '<a V>'],
];

describe('any string arrives byte for byte, or is refused', () => {
  it.each(CONTEXTS)('%j', async (template, expected) => {
    const folder = tempFolder({ bait: '' });
    const { problems, render } = compile(template);
    expect(problems).toEqual([]);
    const numRuns = Number(process.env.PROPERTY_RUNS ?? Math.max(6, samples(30)));
    let arrived = 0;
    const arrives = fc.asyncProperty(anyString, async (x) => {
      let invocation;
      try {
        invocation = render({ x });
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        expect(x).toMatch(/^-|\0|\p{Surrogate}/u);
        return;
      }
      const { stdout, stderr } = await start(invocation, folder);
      expect({ stdout, stderr }).toEqual({ stdout: expected.split('V').join(x), stderr: '' });
      arrived++;
    });
    await fc.assert(arrives, { seed: 20_261_225 + String(template).length, numRuns });
    expect(arrived).toBeGreaterThan(numRuns * 0.7);
    expect(readdirSync(folder)).toEqual(['bait']);
  });
});

describe('arguments', () => {
  const specs = { list: { type: 'array' }, opt: { required: false }, words: { split: true, required: false } };
  it.each([
    ['{{list}}', { list: ['a b', '*', ''] }, '<a b><*><>'],
    ['"{{list}}" \'p{{list}}s\'', { list: ['a b', 'c'] }, '<a b><c><pa b><cs>'],
    ['{{list}} "{{list}}" \'{{list}}\' a{{list}}', { list: [] }, '<a>'],
    ['{{opt}} "{{opt}}" a{{opt}} {{opt}}#b', {}, '<><a><#b>'],
    ['{{opt}}', { opt: '' }, '<>'],
    ['{{words}} "{{words}}"', { words: ' a  *\nb' }, '<a><*><b>< a  *\nb>'],
    ['{{words}} "{{words}}"', { words: ' ' }, '< >'],
    ['{{#each list}}e {{this}} {{else}}none{{/each}}', { list: ['a b', 'c'] }, '<e><a b><e><c>'],
    ['{{#each list}}e {{this}} {{else}}none{{/each}}', { list: [] }, '<none>'],
    [
      '"{{#each list as |v|}}{{@index}}={{v}}{{#unless @last}},{{/unless}}{{/each}}"',
      { list: ['a', '$b'] },
      '<0=a,1=$b>',
    ],
    ['{{#if opt}}a{{else if words}}b{{else}}c{{/if}}', { words: 'w' }, '<b>'],
  ])('%s with %j', async (template, args, expected) => {
    for (const program of ['set -u; printf', '/usr/bin/printf']) {
      expect((await run(`${program} '<%s>' 1 ${template} 2`, specs, args)).stdout).toBe(`<1>${expected}<2>`);
    }
  });

  it('joins an array with spaces where only one word can stand', async () => {
    expect((await run('v={{list}}; cat <<< "$v,{{list}}"', specs, { list: ['a', '*'] })).stdout).toBe('a *,a *\n');
  });

  it('writes to the very file that a redirect names', async () => {
    const folder = tempFolder();
    await start(compile('echo a > {{x}}').render({ x: 'a b*' }), folder);
    expect(readdirSync(folder)).toEqual(['a b*']);
  });

  it('takes integers in arithmetic', async () => {
    const script = 'v=abcd; a=(p q r); echo $(( {{n}} * 2 )) ${v:{{n}}} ${a[{{n}}]}; (( {{n}} < 0 )) && echo less';
    expect((await run(script, { n: { type: 'integer' } }, { n: -1 })).stdout).toBe('-2 d r\nless\n');
  });
});

it.each([
  ['cat <<{{x}}\na\n', 'delimiter'],
  ['echo {1..{{x}}}', 'brace expansion'],
  ['echo `echo \\`echo {{x}}\\``', 'backticks'],
  ['for {{x}} in a; do :; done', 'name of a variable'],
  ['cat <<E\n${v#{{x}}}\nE', 'pattern inside a here-document'],
  ["echo $(( '{{x}}' ))", 'single quotes'],
  ['echo "{{x}}', 'not valid bash'],
  ['echo {{#if x}}"{{/if}}{{x}}"', 'not valid bash'],
])('refuses to load %j', (template, cause) => {
  const { problems, render } = compile(template, { x: { type: 'word' } });
  expect(problems).toContainEqual(
    expect.objectContaining({ severity: 'error', message: expect.stringContaining(cause) }),
  );
  expect(() => render({ x: 'a' })).toThrow(UserError);
});
