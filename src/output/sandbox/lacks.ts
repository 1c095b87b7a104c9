// Some programs do not fail in a sandbox, but give a wrong answer: with no network, curl finds every service down.
// These are known by name, so that `check` can warn of them and a result can carry a note.
import { isWithin } from '../../support/paths.ts';
import { fixWith, nameOf, type Sandbox } from './sandbox.ts';

/** Something that a command needs and its sandbox lacks. */
interface Lack {
  /** The word of the command that shows it. */
  readonly word: string;
  readonly message: string;
  /** The command cannot work at all. */
  readonly isFatal?: boolean;
}

const REST_OF_WORD = String.raw`[^\s;&|({]*`;
/** Only a wrapper has options. So in `a || -u /usr/bin/sudo`, which is part of a test, nothing starts. */
const WRAPPER = String.raw`(?:exec|env|time|nice|nohup|xargs|timeout)(?:[ \t]+[-\d]${REST_OF_WORD}){0,8}`;
const BEFORE_NAME = String.raw`(?:if|then|elif|else|do|while|until|!|[A-Za-z_]\w*=${REST_OF_WORD}|${WRAPPER})`;

/** The first of `programs` that `script` starts, with the rest of that line. */
function startOf(script: string, programs: string): { word: string; rest: string } | undefined {
  const pattern = String.raw`(?:^|[;&|({\x60])[ \t]*(?:${BEFORE_NAME}[ \t]+){0,8}(?:/[\w/]*/)?(${programs})(?=[\s;)]|$)(.*)`;
  const [, word, rest = ''] = new RegExp(pattern, 'm').exec(script) ?? [];
  return word ? { word, rest } : undefined;
}

const HERE_DOCUMENT = /(?<!<)<<-? ?['"]?(\w+)\b.*\n[\s\S]*?^\t*\1$/gm;
/** An array's items, and a `[[ … ]]`, unless they hold a `$(…)`. */
const ONLY_WORDS = /=\([^()`]*\)|\[\[ (?:(?!\$\(|\[\[ )[^`\n])*? \]\]/g;
const CASE_PATTERN = /(?<=(?:\bin|;;)\s{1,80})[^\s(;][^\n(;)]*\)/g;

/** Without comments, and without text that starts no command, such as a message or an awk program. */
const codeIn = (script: string) =>
  script
    .replace(HERE_DOCUMENT, '')
    .replaceAll('\\\n', ' ')
    .replace(/\\.|'[^']*'|"(?:[^"\\]|\\.)*"|(?<=^|\s)#.*/gm, (text) => (/^".*\$\(/s.test(text) ? text : '_'))
    .replace(ONLY_WORDS, '=_')
    .replace(CASE_PATTERN, ';');

/** Database clients use a Unix socket unless a host is named. To MySQL's, `localhost` too means the socket. */
const HOST_OPTION = String.raw`[^\n;&|]*[ \t](?:-h[ \t]*|--host[= ])`;
const DATABASE_CLIENTS = [
  String.raw`(?:pg_isready|psql|pg_dump|pg_dumpall|pg_restore)(?=${HOST_OPTION}[A-Za-z\d])`,
  String.raw`(?:mysql|mariadb)(?:-?admin|-?dump)?(?=${HOST_OPTION}(?!localhost\b)[A-Za-z\d])`,
].join('|');

function networkLack(code: string, sandbox: Sandbox): Lack | undefined {
  const programs = 'curl|wget|ping6?|nc|ncat|telnet|ssh|scp|sftp|dig|nslookup|traceroute|tracepath|mtr|whois';
  const found = sandbox.network ? undefined : startOf(code, `${programs}|${DATABASE_CLIENTS}`);
  if (!found || /--unix-socket|--version|file:/.test(found.rest)) return undefined;
  if (/^nc(at)?$/.test(found.word) && /\s-U\b/.test(found.rest)) return undefined;
  const cause = `${nameOf(sandbox)} has no network, so ${found.word} finds even a healthy service unreachable.`;
  return { word: found.word, message: `${cause} ${fixWith(sandbox, '"network: true"')}` };
}

function privilegeLack(code: string, sandbox: Sandbox): Lack | undefined {
  const found = sandbox.user === 'root' ? undefined : startOf(code, 'sudo|doas|pkexec|su');
  if (!found) return undefined;
  const cause = `${found.word} cannot gain rights in ${nameOf(sandbox)}; take it out.`;
  return { word: found.word, message: `${cause} ${fixWith(sandbox, '"user"', true)}`, isFatal: true };
}

function privateFolderLack(script: string, sandbox: Sandbox): Lack | undefined {
  if (sandbox.kind === 'worker') return undefined;
  const reading = /\b(?:find|ls|du|df|grep|stat|cat|tail)\b[^\n;|&>]*?[ '"](\/(?:tmp|run))\/?(?=[\s'"*;|)]|$)/m;
  const [, word] = reading.exec(script) ?? [];
  if (!word || (sandbox.kind === 'unit' && word === '/run')) return undefined;
  if (sandbox.write.some((path) => path !== '/' && isWithin(path, word))) return undefined;
  const fix = sandbox.kind === 'unit' ? 'Run "sysgate install".' : fixWith(sandbox, `"write: [${word}]"`);
  return { word, message: `${nameOf(sandbox)} has a ${word} of its own, not the machine's. ${fix}` };
}

function namespaceLack(code: string, sandbox: Sandbox): Lack | undefined {
  if (sandbox.kind !== 'bubblewrap') return undefined;
  const processes = startOf(code, 'ps|top|pgrep|pidof|pstree|lsof|fuser');
  if (processes) {
    const message = `${processes.word} sees only the command's own processes in ${nameOf(sandbox)}. Take "profile" off the tool, or run "sysgate install".`;
    return { word: processes.word, message };
  }
  const ports = sandbox.network ? undefined : startOf(code, 'ip|ss|netstat|ifconfig');
  if (!ports) return undefined;
  const cause = `${ports.word} sees none of the machine's interfaces and ports in ${nameOf(sandbox)}.`;
  return { word: ports.word, message: `${cause} ${fixWith(sandbox, '"network: true"')}` };
}

export function lacksOf(command: string | readonly string[], sandbox: Sandbox): Lack[] {
  const script = typeof command === 'string' ? command : command.join(' ');
  const code = codeIn(script);
  return [
    networkLack(code, sandbox),
    privilegeLack(code, sandbox),
    privateFolderLack(script, sandbox),
    namespaceLack(code, sandbox),
  ].filter((lack) => lack !== undefined);
}
