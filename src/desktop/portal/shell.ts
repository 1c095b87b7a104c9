import type { Screen } from '../screen.ts';
import type { LayoutNames } from './layout.ts';

/** How one desktop's portals differ from another's. */
export interface PortalTraits {
  readonly name: string;
  readonly portalPackage: string;
  /** Whether to ask for a stream for each monitor, or for one of the whole desktop. */
  readonly streamPerMonitor: boolean;
  /** What the portal must be sent for one notch of the wheel. */
  readonly wheelNotch: number;
}

/** The part of a desktop that no portal covers: its windows, monitors and keyboard layout. */
export interface Shell
  extends Pick<Screen, 'monitors' | 'windows' | 'focusWindow' | 'configureWindow' | 'closeWindow'> {
  /** What windows are listed through, as `doctor` names it. */
  readonly means: string;
  /** What this desktop can never do, a sentence each. */
  readonly limits: readonly string[];
  layout(signal: AbortSignal): Promise<LayoutNames>;
}
