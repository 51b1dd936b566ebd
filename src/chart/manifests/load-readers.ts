import type * as Readers from './readers';

export function readers(): typeof Readers {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return require('./readers') as typeof Readers;
}
