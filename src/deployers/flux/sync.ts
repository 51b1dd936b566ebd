import { Deployer } from '../deployer';
import { FLUX } from '.';

/**
 * A chart that a FluxSync has taken and not yet written. Its hooks still count, since they become the order of its
 * Kustomizations.
 */
export const FLUX_SYNC: Deployer = { ...FLUX, runsHooks: true, substitutesVariables: false };
