import { Finding } from '../../findings/finding';
import { isFindingId } from '../../findings/ids';
import { unknownWaiver } from '../../findings/waivers';
import { WAIVER_PREFIX } from '../../manifest/annotations';
import { record } from '../../manifest/json';
import { Check } from '../check';
import { survey } from './survey';

export const waiverOfNothing: Check = ({ objects }) => {
  if (!objects.view(survey).annotationKeys.some((key) => key.startsWith(WAIVER_PREFIX))) return [];
  const findings: Finding[] = [];
  for (const resource of objects.own) {
    for (const key in record(resource.body.metadata?.annotations)) {
      if (!key.startsWith(WAIVER_PREFIX)) continue;
      const id = key.slice(WAIVER_PREFIX.length);
      if (!isFindingId(id))
        findings.push({ ...unknownWaiver(id), severity: 'warning', origin: resource.origin, resource });
    }
  }
  return findings;
};
