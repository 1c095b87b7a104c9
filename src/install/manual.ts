// Steps that an install prints come from the manual, whose commands the tests run.
import { readFileSync } from 'node:fs';
import { packagedPath } from '../support/package.ts';
import { SERVICE_CONFIG } from './layout.ts';

export function manualSection(page: string, heading: string): string {
  const sections = readFileSync(packagedPath(`docs/${page}`), 'utf8').split(/^## /m);
  const section = sections.find((text) => text.startsWith(`${heading}\n`)) ?? '';
  return section.slice(heading.length).trim();
}

const indented = (text: string) => text.trimEnd().replace(/^(?=.)/gm, '     ');

/** What to do after a first install. */
export function nextSteps(): string {
  const [, nginx = ''] = /^```sh\n(.*?)^```$/ms.exec(manualSection('deployment.md', 'Put nginx in front')) ?? [];
  return [
    '1. Try it, as root:',
    indented('sysgate tool Triage'),
    `2. Add your tools to ${SERVICE_CONFIG}, then run "systemctl reload sysgate".`,
    '   After a change to "profiles", run "sysgate install" again.',
    '3. Put nginx in front, with TLS and a password. Replace ops.example.com here, in "publicUrl" and in',
    "   nginx's file:",
    indented(nginx),
    `More is in ${packagedPath('docs/deployment.md')}.`,
  ].join('\n');
}
