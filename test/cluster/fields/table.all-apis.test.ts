import { describeApi } from '../../../scripts/kubernetes-api/describe';
import { BUILT_IN_KINDS, livesIn, NEWEST_MINOR, OLDEST_MINOR, parseMember } from '../../../src/manifest/api-table';
import { TYPES } from '../../../src/schema/built-in/types.generated';
import { KUBERNETES_VERSION } from '../harness';

const MINOR = Number(KUBERNETES_VERSION.split('.')[1]);
const server = describeApi() as Record<'kinds' | 'types', Record<string, Record<string, string>>>;

// After a failure, run `npm run kubernetes-api`, with this version among those of its script.
describe('the generated table', () => {
  test('covers this version', () => expect(MINOR >= OLDEST_MINOR && MINOR <= NEWEST_MINOR).toBe(true));

  test('has the kinds that the server serves, and no others', () => {
    const kinds = {};
    for (const { apiVersion, kind, clusterScoped, type } of BUILT_IN_KINDS.filter((each) => livesIn(each, MINOR)))
      (kinds[apiVersion] ??= {})[kind] = `${clusterScoped ? '/' : ''}${type}`;
    expect(kinds).toEqual(server.kinds);
  });

  test('has their fields, and no others', () => {
    const lines = TYPES.trim()
      .split('\n')
      .map((line) => line.split(' '));
    const types = lines
      .filter(([name]) => name in server.types)
      .map(([name, ...members]) => {
        const inPackage = name.replace(/\w+$/, '');
        const fields = members.map(parseMember).filter((member) => livesIn(member, MINOR));
        const spelt = fields.map(({ name: field, type }) => {
          // The table takes the choices from another version where this one does not publish them.
          const published = server.types[name][field]?.includes('(') ? type : type.replace(/\(.*\)/, 'string');
          return [field, published.replace(/^([[{]*)(?=[A-Z])/, `$1${inPackage}`)];
        });
        return [name, Object.fromEntries(spelt)];
      });
    expect(Object.fromEntries(types)).toEqual(server.types);
  });
});
