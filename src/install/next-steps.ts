import { readFileSync } from 'node:fs';
import { packagedPath } from '../support/package.ts';
import { GATEWAY_SOCKET, SERVICE_CONFIG } from './layout.ts';

const indented = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '     ');

/** What to do after a first install. The commands for nginx are those of the manual, which the tests run. */
export function nextSteps(): string {
  const manual = packagedPath('docs/deployment.md');
  const [, nginx = ''] = /^## Put nginx in front\n.*?^```sh\n(.*?)^```$/ms.exec(readFileSync(manual, 'utf8')) ?? [];
  return [
    '1. Try it, as root:',
    indented(`sysgate --server unix:${GATEWAY_SOCKET} --header 'X-Remote-User: root' tool Triage`),
    `2. Add your tools to ${SERVICE_CONFIG}, then run "systemctl reload sysgate".`,
    '   After a change to "profiles", run "sysgate install" again.',
    '3. Put nginx in front, with TLS and a password. Replace ops.example.com here, in "publicUrl" and in',
    "   nginx's file:",
    indented(nginx),
    `More is in ${manual}.`,
  ].join('\n');
}
