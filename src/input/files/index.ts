export { withDefaultNamespace } from './namespace';
export { parseManifests, parseValues } from './parse';
export { readPaths, readStandardInput } from './paths';
export type { FileContents } from './paths';
export { readUrl } from './url';
