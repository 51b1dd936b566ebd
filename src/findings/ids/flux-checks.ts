/** What goes wrong between Flux's Kustomizations and HelmReleases. */
export const FLUX_CHECK_IDS = ['missing-dependency', 'needs-later-layer', 'no-namespace'] as const;
