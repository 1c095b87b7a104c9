import { installCommand } from '../../linux/packages.ts';
import { polkitRulePath } from '../../linux/systemd/control.ts';
import { canReadSystemJournal, journalFix } from '../../linux/systemd/journal.ts';
import { isSystemdRunning, type Manager, NO_SYSTEMD, query, userName } from '../../linux/systemd/manager.ts';
import { isTemplate } from '../../linux/systemd/names.ts';
import { showUnits } from '../../linux/systemd/unit.ts';
import { findProgram } from '../../process/environment.ts';
import { isRoot } from '../../support/account.ts';
import { UserError } from '../../support/errors.ts';
import type { Finding } from '../toolset.ts';

async function managerFinding(manager: Manager): Promise<Finding> {
  try {
    const version = await query(manager, ['show', '--property=Version', '--value']);
    return { status: 'ok', message: `The ${manager.scope} manager answers (systemd ${version.trim()}).` };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    if (manager.scope === 'system') return { status: 'missing', message: error.message };
    const fix = `sudo loginctl enable-linger ${userName()}`;
    return {
      status: 'optional',
      message: `The user ${userName()} has no manager, so scope "user" does not work.`,
      fix,
    };
  }
}

async function journalFinding(manager: Manager): Promise<Finding> {
  return (await canReadSystemJournal(manager))
    ? { status: 'ok', message: 'The journal can be read.' }
    : { status: 'missing', message: `The user ${userName()} may not read the journal.`, fix: journalFix() };
}

/** Only root may ask polkit about a particular unit, so the rule cannot be tried without acting on one. */
function controlFinding(): Finding {
  if (isRoot()) return { status: 'ok', message: 'System units can be controlled, as root.' };
  if (!findProgram('pkcheck')) {
    const fix = installCommand('polkitd', { dnf: 'polkit', pacman: 'polkit', zypper: 'polkit' });
    return { status: 'missing', message: 'Without polkit, only root can control system units.', fix };
  }
  return {
    status: 'optional',
    message: `System units can be controlled only where a polkit rule names them and ${userName()}; that is not checked here.`,
    fix: `sudo cp ${polkitRulePath()} /etc/polkit-1/rules.d/ && sudoedit /etc/polkit-1/rules.d/50-sysgate.rules`,
  };
}

async function unknownUnits(managers: readonly Manager[]): Promise<Finding[]> {
  const names = managers[0]?.limit?.named.filter((name) => !isTemplate(name)) ?? [];
  const units = (await Promise.all(managers.map((manager) => showUnits(manager, names)))).flat();
  const known = units.filter(({ properties }) => properties.LoadState !== 'not-found').flatMap((unit) => unit.names);
  const fix = 'correct builtins.systemd.units, or install the unit';
  return names
    .filter((name) => !known.includes(name))
    .map((name) => ({ status: 'optional', message: `There is no unit ${name}.`, fix }));
}

export async function diagnose(system: Manager, control: boolean): Promise<Finding[]> {
  if (!isSystemdRunning()) {
    return [
      {
        status: 'missing',
        message: NO_SYSTEMD,
        fix: 'leave the toolset off here; with whereAvailable: true it turns itself off',
      },
    ];
  }
  const managers: Manager[] = [system, { ...system, scope: 'user' }];
  const findings = await Promise.all(managers.map(managerFinding));
  return [
    ...findings,
    await journalFinding(system),
    ...(control ? [controlFinding()] : []),
    ...(await unknownUnits(managers.filter((_, index) => findings[index]?.status === 'ok'))),
  ];
}
