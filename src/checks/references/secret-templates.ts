import { about, warningAt } from '../../findings/finding';
import { someOf } from '../../findings/wording';
import { list, record, text } from '../../manifest/json';
import { labelOf } from '../../manifest/resource';
import { Check } from '../check';

/** The fields of the data that a Go template reads. None where the dot may stand for something else. */
function fieldsIn(template: string): string[] {
  const actions = template
    .split('{{')
    .slice(1)
    .map((rest) => rest.split('}}')[0].replace(/"(\\.|[^"\\])*"|`[^`]*`/g, '""'));
  if (actions.some((action) => /\b(range|with|define|block)\b|\/\*|`/.test(action))) return [];
  return actions.flatMap((action) => [...action.matchAll(/(?<![\w)])\.([A-Za-z_]\w*)/g)].map(([, name]) => name));
}

/** An ExternalSecret whose template reads a key that it does not fetch. */
export const unfetchedKeys: Check = ({ objects }) =>
  objects.ofKind('external-secrets.io', 'ExternalSecret').flatMap((resource) => {
    const { data, dataFrom, target } = record(resource.body.spec);
    const fetched = new Set(list(data).map((each) => text(each?.secretKey)));
    if (resource.external || dataFrom || fetched.size === 0) return [];
    const read = new Set(Object.values(record(target?.template?.data)).flatMap((each) => fieldsIn(text(each))));
    const lacking = [...read].filter((key) => !fetched.has(key));
    if (lacking.length === 0) return [];
    const cause = `the template of ${labelOf(resource)} reads ${someOf(lacking)}, which no secretKey gives`;
    return about(
      warningAt(resource, 'missing-key', cause, `fetch it, or read one of ${someOf([...fetched], 8)}`),
      ...lacking,
    );
  });
