// What a server is started with: its entry, its variables, and the place that its profile gives it.
import type { ServerConfig } from '../config/types.ts';
import type { ServerPlace } from '../hosts/profile/server-place.ts';
import { rememberSecretsAmong } from '../masking/variables.ts';

export type Variables = Readonly<Record<string, string>>;

export interface ServerPlan {
  readonly entry: ServerConfig;
  readonly place: ServerPlace;
  /** The values of its `secrets` and `envVars`, read anew each time. */
  variables(): Variables;
}

/** `env` or `headers`, with each `${NAME}` replaced. */
export function filledIn(texts: Variables, variables: Variables): Variables {
  const fill = (text: string) => text.replace(/\$\{(\w+)\}/g, (_, name) => variables[name] ?? '');
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text)]));
}

/** A pasted entry often holds its token as plain text. From now on that is masked like one of `secrets`. */
export function rememberSecretsOf({ env, headers, envVars }: ServerConfig): void {
  const written = Object.entries({ ...env, ...headers }).filter(([, text]) => !text.includes('${'));
  for (const [name, text] of written) {
    const credentials = /^(?:Bearer|Basic|Token) +(\S+)$/i.exec(text)?.[1];
    rememberSecretsAmong(credentials ? { TOKEN: credentials } : { [name]: text });
  }
  rememberSecretsAmong(Object.fromEntries(envVars.map((name) => [name, process.env[name] ?? ''])));
}
