// Whether a file or folder that nothing names is only there to be copied. A path says so, unless the objects differ.
import { basename, posix } from 'node:path';
import { nameOf } from '../../manifest/resource';
import { isExample, KUSTOMIZATION_FILES } from './file-names';
import { Root } from './roots';
import { RepositoryScan } from './scan';

/** An app may well be called so. */
const ALSO_APPS = /^(docs?|scripts|archive|hack)$/;

/** A folder such as app-template, whose very kustomization is still to be filled in. */
function isScaffold({ reading: { problems } }: Root, shown: string): boolean {
  return (
    /(^|[/._-])templates?([/._-]|$)/i.test(shown) &&
    problems.some(
      ({ cause, origin }) =>
        cause.includes('{{ template }}') && KUSTOMIZATION_FILES.includes(basename(origin.file ?? '')),
    )
  );
}

/** @param shown its path from where the search began */
export function isExampleRoot(root: Root, shown: string, scan: RepositoryScan): boolean {
  const { type, path } = root;
  const { documents } = root.reading;
  if (type === 'kustomization' && isScaffold(root, shown)) return true;
  if (!isExample(type === 'file' ? shown : `${shown}/`)) return false;
  const names = documents.flatMap(({ body }) => [nameOf(body), body.metadata?.namespace]);
  const isBuilt = (folder: string): boolean => scan.kustomizations.has(folder) || scan.charts.has(folder);
  const hasLikeSibling = (folder: string): boolean =>
    isBuilt(folder) &&
    [...scan.kustomizations, ...scan.charts].some(
      (other) => posix.dirname(other) === posix.dirname(folder) && !isExample(`${posix.basename(other)}/`),
    );
  const segments = shown.split('/');
  const start = path.slice(0, path.length - shown.length);
  const isApp = (name: string, at: number): boolean =>
    ALSO_APPS.test(name) &&
    (names.includes(name) || (at > 0 && hasLikeSibling(start + segments.slice(0, at + 1).join('/'))));
  const rest = segments.map((name, at) => (isApp(name, at) ? 'app' : name)).join('/');
  // As a WorkflowTemplate is, or the text of an email.
  const holdsTemplate = documents.some(({ body }) => /.template$/i.test(body.kind) || /.-template$/.test(nameOf(body)));
  return isExample(type === 'file' ? (holdsTemplate ? rest.replace(/-template(?=\.\w+$)/, '') : rest) : `${rest}/`);
}
