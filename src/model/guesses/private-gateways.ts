// Who can reach a Gateway. No field says so, but an annotation of its load balancer or a name may.
import { record } from '../../manifest/json';
import { Attachment } from '../routes/attachment';

export const PRIVATE_NAME = /\b(internal|private|intranet|lan|vpn|tailscale|tailnet|rilb)\b/;
const PUBLIC_NAME = /\b(external|public|internet)\b/;
const INTERNAL_BALANCER = /load-?balancer[\w.-]*(internal=true|(scheme|type)=internal)/i;
const PUBLIC_BALANCER = /load-?balancer[\w.-]*(internal=false|scheme=internet-facing)/i;

/** An annotation counts before a name, and a word for public before one for private. Undefined if nothing says. */
export function reachOf({ parent, gateway }: Attachment): 'private' | 'public' | undefined {
  const { spec, metadata } = record(gateway?.body);
  const annotations = Object.entries({
    ...record(metadata?.annotations),
    ...record(spec?.infrastructure?.annotations),
  });
  const settings = annotations.map((pair) => pair.join('=')).join(' ');
  if (PUBLIC_BALANCER.test(settings)) return 'public';
  if (INTERNAL_BALANCER.test(settings)) return 'private';
  const names = `${parent.namespace === parent.from.namespace ? '' : parent.namespace} ${parent.name} ${parent.holder.sectionName} ${spec?.gatewayClassName}`;
  return PUBLIC_NAME.test(names) ? 'public' : PRIVATE_NAME.test(names) ? 'private' : undefined;
}
