// What `check` says of a config, given the sandbox that its commands will really have.
import { errorAt, warningAt } from '../../config/diagnostics.ts';
import type { Config, Diagnostic, ToolsetName } from '../../config/types.ts';
import type { Confined } from '../../declared/confinement.ts';
import { executableAt, readShellScript } from '../../declared/template/script-file.ts';
import { lacksOf } from '../../output/sandbox/lacks.ts';
import type { Sandbox } from '../../output/sandbox/sandbox.ts';
import { localEntries } from './entries.ts';

const DESKTOP_TOOLSETS: readonly ToolsetName[] = ['sudo', 'dialogs', 'desktop'];

/** An entry's command as written, or the text of the shell script that it names. */
export function scriptOf({ command, origin }: Confined): Confined['command'] {
  const file = typeof command === 'string' && origin && executableAt(command, origin.directory);
  return (file && readShellScript(file)?.source) || command;
}

/** The commands that would fail in their sandbox, or give a wrong answer. */
export function lackingEntries(config: Config, sandboxFor: (entry: Confined) => Sandbox | undefined): Diagnostic[] {
  return localEntries(config).flatMap(({ label, entry }) => {
    const [sandbox, script] = [sandboxFor(entry), scriptOf(entry)];
    if (!sandbox || !script) return [];
    return lacksOf(script, sandbox).map(({ word, message, isFatal }) => {
      // Only a warning for a service that was set up by hand, so that an upgrade does not stop it from starting.
      const report = isFatal && sandbox.kind !== 'unit' ? errorAt : warningAt;
      return report(entry.origin.locate(['command'], word), `${label}: ${message}`);
    });
  });
}

/** The toolsets that act in a person's session, which a system service does not have. */
export function desktopToolsets({ builtins }: Config, severity: Diagnostic['severity']): Diagnostic[] {
  return DESKTOP_TOOLSETS.flatMap((name) => {
    const instead = name === 'sudo' ? 'Declare tools with a profile that has "user: root"' : 'Use the user unit';
    const message = `the ${name} toolset cannot work in the system service, which has no desktop and cannot gain rights. ${instead} instead.`;
    return builtins[name] ? { severity, message, place: builtins[name].origin.locate([]) } : [];
  });
}
