import { CLIENT_SIDE_CASES, FIELD_CASES } from '../checks/field-cases';
import { object } from '../checks/objects';
import { SCHEMA_CASES, WIDGET_CRD } from '../checks/schema-cases';
import { Case, findingsPerInstall } from '../checks/support';
import { applyObjects, kubectl, tryKubectl, waitHealthy } from './harness';

/** The unit tests hold the checks to these same cases, so the checks agree with the server. */
function testVerdicts(cases: readonly Case[], verb: string): void {
  for (const [title, body, finding] of cases) {
    test(`${finding ? 'refuses' : 'accepts'} ${title}`, () => {
      const { status, stderr } = tryKubectl([verb, '--dry-run=server', '--validate=strict', '--filename=-'], body);
      const refusal = /invalid|BadRequest|not found|no matches for kind|may not contain|unable to decode/i;
      expect({ status, stderr }).toEqual(
        finding ? { status: 1, stderr: expect.stringMatching(refusal) } : { status: 0, stderr: expect.any(String) },
      );
    });
  }
}

describe('the API server', () => {
  beforeAll(async () => {
    applyObjects(WIDGET_CRD);
    await waitHealthy('crd', WIDGET_CRD.metadata.name);
  });

  testVerdicts([...FIELD_CASES, ...SCHEMA_CASES], 'create');
  testVerdicts(CLIENT_SIDE_CASES, 'apply');

  test('serves no kind or version that the checks take for a mistake', async () => {
    const served = kubectl(['api-versions'])
      .trim()
      .split('\n')
      .flatMap((apiVersion) => {
        const { resources } = JSON.parse(
          kubectl(['get', '--raw', apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`]),
        );
        return resources
          .filter(({ name }: any) => !name.includes('/'))
          .map(({ kind }: any) => object(apiVersion, kind));
      });
    expect(served.length).toBeGreaterThan(50);
    const findings = (await findingsPerInstall(served.map((body) => [body]))).flat();
    expect(findings.filter(({ id }) => ['misspelt-kind', 'unserved-version', 'removed-api'].includes(id))).toEqual([]);
  });
});
