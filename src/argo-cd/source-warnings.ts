import { Problem } from '../chart/declarations';
import { hasWildcard } from './patterns';
import { hasCredentials } from './repo-url';
import { SourceDefinition } from './source';

/** Argo CD matches a glob against the path of each file from the source's folder, such as `a/b.yaml`. */
function globFix(glob: string, needsRecursion: boolean): string | undefined {
  if (/^\.{0,2}\//.test(glob)) return 'write it from path, with no leading "/", "./" or "../"';
  const isFolder = glob.endsWith('/') || (!hasWildcard(glob) && !/\.[^/]*$/.test(glob));
  if (isFolder) return `name files, as ${JSON.stringify(`${glob.replace(/\/$/, '')}/*`)} does`;
  const isBelow = glob.replace(/\[[^\]]*\]|\{.*\}/g, '').includes('/');
  return isBelow && needsRecursion ? 'set recurse, or move the folder into path' : undefined;
}

function globWarnings(at: string, { spec, globs }: SourceDefinition): Problem[] {
  return (['include', 'exclude'] as const).flatMap((part) =>
    (globs?.[part] ?? []).flatMap((glob): Problem[] => {
      const fix = globFix(glob, part === 'include' && !spec.directory?.recurse);
      const cause = `${JSON.stringify(glob)} in ${at}.${part} matches no file`;
      return fix ? [{ id: 'unmatched-glob', cause, fix }] : [];
    }),
  );
}

function credentialWarnings(at: string, { helm }: SourceDefinition): Problem[] {
  if (!helm?.valuesFiles?.some(hasCredentials)) return [];
  const cause = `an entry of ${at}.valuesFiles has a user name or password in it, which is written into the bundle`;
  return [{ id: 'credentials-in-url', cause, fix: 'read the file with valuesFrom and an ArgoCdRepository' }];
}

/** What Argo CD accepts of these sources, and their author cannot have meant. */
export function sourceWarnings(definitions: readonly SourceDefinition[]): Problem[] {
  return definitions.flatMap((definition, index) => [
    ...globWarnings(`sources[${index}]`, definition),
    ...credentialWarnings(`sources[${index}]`, definition),
  ]);
}
