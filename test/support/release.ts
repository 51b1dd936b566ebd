import { releaseFolder as build } from '../../scripts/release';

/** The last release, with `index.js` and `cli.js`. Not for `npm test`, which must pass without Git history. */
export const releaseFolder: () => string = build;
