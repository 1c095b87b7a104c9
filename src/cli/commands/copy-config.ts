import { requireSound, soundlyLoaded } from '../../app/diagnostics.ts';
import { loadConfig } from '../../config/load.ts';
import { Sources } from '../../config/sources.ts';
import { changeableInputs, writeCopies } from '../../install/copies.ts';
import { SERVICE_CONFIG, takeServiceEnvironment } from '../../install/layout.ts';

/** Run by sysgate-config@.service. What it prints goes to the gateway. */
export async function copyConfig(): Promise<void> {
  takeServiceEnvironment();
  const sources = new Sources();
  const { config: loaded, diagnostics } = loadConfig({ config: SERVICE_CONFIG }, process.env, sources);
  const config = soundlyLoaded(loaded, diagnostics);
  requireSound(changeableInputs(config));
  writeCopies(config, sources.files);
}
