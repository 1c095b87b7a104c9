import script from './landlock.pl?raw';

/** The words to put before a program so that it can write only below these folders, where the kernel can see to that. */
export const writingOnlyTo = (perl: string, folders: readonly string[]): string[] => [
  ...[perl, '-e', script, '--'],
  ...[...folders, '--'],
];
