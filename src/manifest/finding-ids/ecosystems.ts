export const ECOSYSTEMS = [] as const;
