/** What a FluxSync cannot make Flux do. */
export const FLUX_SYNC_IDS = ['hook-not-repeated'] as const;
