import { expect, it } from 'vitest';
import { compile } from './rig.ts';

const lines = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => line.replaceAll('⏎', '\n'));

const RUNS_CODE = lines(`
{{x}} -v
/usr/bin/{{x}}
eval echo {{x}}
. {{x}}
source <(echo {{x}})
sh -c "echo {{x}}"
bash -o pipefail -ec 'echo {{x}}'
bash {{x}}
"$SHELL" -c {{x}}
sh -c "$(echo {{x}})"
su -c {{x}} nobody
su - nobody -c "ls {{x}}"
ssh -p 22 host ls {{x}}
ssh -o {{x}} host
awk '/{{x}}/'
awk -F : -v a=1 {{x}} file
sed -n 's/a/{{x}}/p'
sed file -e {{x}}
python3 -c "print('{{x}}')"
perl -ne 'print if /{{x}}/'
node --eval={{x}}
sudo -u root env A=1 timeout -s KILL 5 nice -n 1 sh -c {{x}}
sudo -- {{x}}
sudo -i echo {{x}}
env -S {{x}}
env {{x}}=1 ls
env BASH_ENV={{x}} bash file
BASH_ENV={{x}} bash file
ls | xargs -n 1 {{x}}
docker exec box sh -c "ls {{x}}"
flock /tmp/lock -c {{x}}
find . -exec {{x}} {} +
find . -exec sh -c 'echo {{x}}' \\;
watch -n 1 ls {{x}}
trap "rm {{x}}" EXIT
alias a={{x}}
python3 <<EOF⏎print("{{x}}")⏎EOF
sudo bash -s <<'EOF'⏎echo {{x}}⏎EOF
ssh host <<< {{x}}
echo {{x}} | tr a b | sh
cat <<EOF | python3 -⏎{{x}}⏎EOF
echo $(( {{x}} + 1 ))
echo $[{{x}}]
(( {{x}} ))
for ((i = 0; i < {{x}}; i++)); do :; done
[[ {{x}} -gt 1 ]]
[[ -v {{x}} ]]
test -v {{x}}
echo \${a[{{x}}]}
echo \${a:{{x}}}
echo "\${a:0:{{x}}}"
a[{{x}}]=1
a=([{{x}}]=1)
declare a[{{x}}]=1
let a={{x}}
declare -i a={{x}}
declare -i a; a={{x}}
declare {{x}}=1
declare -n a={{x}}
printf -v {{x}} a
read -r {{x}}
unset {{x}}
eval "$_MCP_VAR_x"
sh -c "echo \${_MCP_VAR_x:-a}"
(( _MCP_VAR_x > 1 ))
echo \${!_MCP_VAR_x}
echo \${_MCP_VAR_x@P}
a={{x}}; b="$a"; eval "$b"
n={{x}}; (( n > 1 ))
n={{x}}; [[ n -gt 1 ]]
echo "$(echo "$(eval {{x}})")"
echo {{x}} | xargs -I % sh -c 'echo %'
echo {{x}} | sudo xargs -rI{} bash -c 'echo {}'
xargs -i awk '/{}/' file <<< {{x}}
echo {{x}} | xargs --replace=@ env @
echo {{x}} > >(sh)
{ echo {{x}}; } > >(sh)
echo {{x}} | tee >(bash) | wc
sh -c 'eval "$_MCP_VAR_x"'
sh -c 'eval "$1"' sh {{x}}
sudo bash -c 'n=$2; (( n > 1 ))' sh a {{x}}
sh -c 'exec "$@"' sh {{x}}
a={{x}} sh -c 'sh -c "$a"'
a={{x}}; eval 'sh -c "$a"'
a={{x}}; trap 'eval "$a"' EXIT
n=$(echo {{x}} | cat); (( n > 1 ))
{{#if x}}echo{{else}}eval{{/if}} {{x}}
`);

const IS_DATA = lines(`
grep -e {{x}} file
sh -c 'echo "$1"' sh {{x}}
sh -c 'echo "$_MCP_VAR_x"'
bash script.sh {{x}}
bash -s -- {{x}} < script.sh
python3 -c 'import sys; print(sys.argv[1])' {{x}}
python3 -m json.tool {{x}}
python3 "$HOME/a.py" -c {{x}}
echo {{x}} | python3 a.py
awk -v a={{x}} '$0 ~ a' {{x}}
x={{x}} awk '$0 ~ ENVIRON["x"]'
sed -n 1p {{x}}
echo {{x}} | sed s/a/b/ | awk '{ print }'
ssh {{x}} uptime
ssh host 'read -r x; echo "$x"' <<< {{x}}
sudo -u {{x}} env A={{x}} ls -i {{x}}
runuser -u nobody -- ls -s {{x}}
find {{x}} -name {{x}} -exec grep {{x}} {} +
echo {{x}} | xargs ls
command -v {{x}}
[ {{x}} -gt 1 ]
[[ {{x}} == a ]]
export A={{x}}; local b={{x}}
printf '%s' {{x}}
read -r a b <<< {{x}}
n=$(wc -l < {{x}}); (( n > 1 ))
echo $(( \${#_MCP_VAR_x} + $(wc -c < {{x}}) ))
x={{x}}; trap 'rm -- "$x"' EXIT
echo {{x}} | xargs -I % sh -c 'echo "$1"' sh %
echo {{x}} | xargs -I {} awk '{ print }' {}
echo {{x}} > >(gzip > a.gz)
echo date > >(bash -s -- {{x}})
sh -c 'eval "$1"; echo "$2"' sh date {{x}}
sh -c 'cd /; exec "$@"' sh ls {{x}}
a={{x}}; eval 'echo "$a"'
n=$(echo {{x}} | wc -c); echo $(( n + 1 ))
f() { ls -- "$1"; }; f {{x}}
`);

it.each(RUNS_CODE)('refuses free text in %j', (command) => {
  expect(compile(command).problems).toEqual([
    expect.objectContaining({ severity: 'error', message: expect.stringContaining('allowCode') }),
  ]);
  expect(compile(command, { x: { allowCode: true } }).problems).toEqual([]);
});

it.each(IS_DATA)('accepts free text in %j', (command) => {
  expect(compile(command).problems).toEqual([]);
});

it.each([{ enum: ['a'] }, { type: 'integer' }, { type: 'word' }, { type: 'array', items: 'number' }])(
  'trusts %j',
  (x) => expect(compile('sh -c "echo {{x}}"', { x }).problems).toEqual([]),
);

it.each(RUNS_CODE)('lets no hostile value past a loose validator in %j', (command) => {
  const { render } = compile(command, { x: { validator: '.' } });
  for (const x of ['a; b', '$(a)', 'a[$(b)]', "'", '"']) expect(() => render({ x }), x).toThrow(/allowCode/);
});

it('shows the safe form and the item, for a list', () => {
  expect(compile(['sh', '-c', 'echo {{x}}']).problems).toMatchObject([
    { index: 2, message: expect.stringContaining(`sh -c 'echo "$1"' sh {{x}}`) },
  ]);
});

it('sees what an absent value or an enum makes of the next argument', () => {
  expect(compile('{{a}} {{x}}', { a: { enum: ['ls'], required: false }, x: {} }).problems).toHaveLength(1);
  expect(compile('{{a}} -c {{x}}', { a: { enum: ['wc', 'bash'] }, x: {} }).problems).toHaveLength(1);
  expect(compile('bash {{a}} {{x}}', { a: { enum: ['-c'] }, x: {} }).problems).toHaveLength(1);
});

it('refuses at the call a combination of branches too rare to be tried at load', () => {
  const flags = [...'abcdefghij'];
  const specs = { x: {}, ...Object.fromEntries(flags.map((name) => [name, { type: 'boolean' }])) };
  const rare = '{{#if a}}{{#if b}}{{#unless c}}{{#unless d}}eval {{/unless}}{{/unless}}{{/if}}{{/if}}';
  const { render } = compile(`${rare}echo {{x}} ${flags.map((name) => `{{#if ${name}}}1{{/if}}`).join('')}`, specs);
  expect(render({ x: 'v', a: true }).argv).toContain('bash');
  expect(() => render({ x: 'v', a: true, b: true })).toThrow(/eval/);
});
