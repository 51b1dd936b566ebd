// Generated from the public types by scripts/prop-types.js. Do not edit.
export const TYPES = {
  "ChartProps": {"kind":"struct","fields":{"namespace?":"string","labels?":"string{}","disableResourceNameHashes?":"boolean"}},
} as const;
