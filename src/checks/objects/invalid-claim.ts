import { list } from '../../manifest/json';
import { DNS_SUBDOMAIN } from '../../manifest/syntax';
import { Check } from '../check';
import { inspectEach } from '../../schema/field-report';
import { inspectSize, parseQuantity } from '../../schema/quantity';

const SIZE = 'spec.resources.requests.storage';

export const invalidClaim: Check = ({ objects }) => [
  ...inspectEach(objects.ofKind('', 'PersistentVolumeClaim'), (report) => {
    const { spec } = report.resource.body;
    const size = spec?.resources?.requests?.storage;
    if ((parseQuantity(size) ?? 0) <= 0)
      report.refuseValue('invalid-size', SIZE, size, 'a size above zero, such as 512Mi or 1Gi');
    report.optional('invalid-name', 'spec.storageClassName', spec?.storageClassName, DNS_SUBDOMAIN);
  }),
  ...inspectEach(objects.ofKind('apps', 'StatefulSet'), (report) =>
    list(report.resource.body.spec?.volumeClaimTemplates).forEach((claim, i) =>
      inspectSize(report, `spec.volumeClaimTemplates[${i}].${SIZE}`, claim?.spec?.resources?.requests?.storage),
    ),
  ),
];
