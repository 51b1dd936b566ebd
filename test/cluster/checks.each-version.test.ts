import { CLIENT_SIDE_CASES, FIELD_CASES } from '../checks/field-cases';
import { REPEATS, RULE_CASES } from '../checks/fields/rule-cases';
import { deployment, object } from '../checks/objects';
import { SCHEMA_CASES, WIDGET_CRD } from '../checks/schema-cases';
import { Case, fileOf } from '../checks/support';
import { applyObjects, KUBERNETES_VERSION, tryKubectl, waitHealthy, waves } from './harness';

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

  testVerdicts([...FIELD_CASES, ...RULE_CASES, ...SCHEMA_CASES], 'create');
  testVerdicts(CLIENT_SIDE_CASES, 'apply');

  test.each(REPEATS)('takes %s twice client-side, and not server-side', (_, body) => {
    const apply = (...more: string[]) => tryKubectl(['apply', '--dry-run=server', '--filename=-', ...more], body);
    expect(apply().status).toBe(0);
    expect(apply('--server-side').stderr).toMatch(/duplicate entries/);
  });
});

test("diff --live judges by the server's own version", async () => {
  const labels = { 'pod-security.kubernetes.io/enforce': 'baseline' };
  // Pod Security allows this from 1.32.
  const pod = deployment({}, { securityContext: { sysctls: [{ name: 'net.ipv4.tcp_rmem', value: '4096' }] } });
  const file = fileOf([object('v1', 'Namespace', { name: 'guarded', labels }), pod]);

  const { output } = await waves('diff', file, '--live', '--name=shop', '--namespace=guarded');

  expect(/error .*refused-by-pod-security/.test(output)).toBe(KUBERNETES_VERSION < '1.32');
});
