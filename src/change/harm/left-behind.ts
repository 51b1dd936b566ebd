// What follows where an object leaves the files and stays in the cluster.
import { Finding } from '../../findings/finding';
import { labelOf, Resource } from '../../manifest/resource';
import { ChangeSet } from '../change';
import { reasonFor } from '../fate';

/** The other rules take a removed object for gone. This puts right what they say of one that stays. */
export function allowingForFate({ removed, fates }: ChangeSet): (finding: Finding) => Finding[] {
  const left = new Set<Resource | undefined>(removed.filter((each) => !fates.mayGo(each)));
  return (finding) => {
    const { id, resource, cause } = finding;
    if (!left.has(resource) || id === 'data-removed') return [finding];
    const why = reasonFor(fates.of(resource!));
    if (id === 'load-balancer-replaced') return [];
    if (id === 'route-left-open') return [{ ...finding, cause: `${cause}, and ${why}` }];
    if (id === 'route-removed') {
      const fix = 'delete it by hand if it is to be closed';
      return [
        {
          ...finding,
          id: 'route-left-open',
          cause: `${labelOf(resource!)} is removed, but is still served: ${why}`,
          fix,
        },
      ];
    }
    const but = `That is so in a new cluster, or once someone deletes ${labelOf(resource!)}. It stays for now: ${why}`;
    return [{ ...finding, cause: `${cause}. ${but}` }];
  };
}
