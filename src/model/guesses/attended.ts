import { Resource } from '../../manifest/resource';
import { isSuspended } from '../ends';

/** A StatefulSet whose pods a person replaces, such as Vault, is often not ready until a person has set it up. */
export function mayNeedPerson(resource: Resource): boolean {
  const { kind, body } = resource;
  return (kind === 'StatefulSet' && body.spec?.updateStrategy?.type === 'OnDelete') || isSuspended(resource);
}
