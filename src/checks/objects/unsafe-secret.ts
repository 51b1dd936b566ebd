import { errorAt, Finding } from '../../findings/finding';
import { unsafeSecretProblems } from '../../findings/unsafe-secrets';
import { labelOf } from '../../manifest/resource';
import { Check } from '../check';

/** What the readers found. `Manifests` reports its own, since a chart that cdk8s writes runs no checks. */
export const unsafeSecret: Check = ({ objects }) => {
  const findings: Finding[] = [];
  objects.own.forEach((resource) => {
    const { unsafeSecrets } = resource.origin;
    if (!unsafeSecrets) return;
    for (const { id, cause, fix } of unsafeSecretProblems(labelOf(resource), unsafeSecrets))
      findings.push(errorAt(resource, id, cause, fix));
  });
  return findings;
};
