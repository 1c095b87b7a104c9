import type { Finding } from '../builtins/toolset.ts';
import type { Config } from '../config/types.ts';
import { checkSecrets } from '../declared/secrets.ts';
import { recordFor } from '../install/record.ts';
import { isSecretName } from '../masking/variables.ts';

/** The secrets and variables that tools would not get. */
export function variableFindings(config: Config): Finding[] {
  // An installed service has its units' variables and credentials, which this process does not.
  const isInstalled = recordFor(config.file) !== undefined;
  const where = isInstalled ? "in the service's unit, unless it is there" : 'where the gateway is started';
  // A pack's variables are all optional.
  const ownTools = config.tools.filter(({ isFromPack }) => !isFromPack);
  const unset = ownTools.flatMap((tool) =>
    tool.envVars
      .filter((name) => process.env[name] === undefined)
      .map(
        (name): Finding => ({
          status: isSecretName(name) && !isInstalled ? 'missing' : 'optional',
          message: `${name} is in the envVars of ${tool.name}, but is not set.`,
          fix: `set ${name} ${where}`,
        }),
      ),
  );
  const unread = checkSecrets(config, isInstalled).map(({ message }): Finding => ({ status: 'missing', message }));
  return [...unread, ...unset];
}
