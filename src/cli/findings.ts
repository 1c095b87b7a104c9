import type { Finding } from '../builtins/toolset.ts';

export function describeFindings(heading: string, findings: readonly Finding[]): string {
  const lines = findings.flatMap(({ status, message, fix }) => [
    `  ${status.padEnd(9)}${message}`,
    ...(fix ? [`           fix: ${fix}`] : []),
  ]);
  return [heading, ...lines].join('\n');
}
