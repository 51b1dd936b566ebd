// Which Gateways the public cannot reach. No field says so, but people name them for it.
import { record } from '../../manifest/json';
import { GATEWAY_API } from '../ecosystems/gateways';
import { ObjectIndex } from '../object-index';
import { Attachment } from '../routes/attachment';

export const PRIVATE_NAME = /\b(internal|private|intranet|lan|vpn|tailscale|tailnet)\b/;
const PUBLIC_NAME = /\b(external|public|internet)\b/;
const INTERNAL_BALANCER = /load-?balancer[\w.-]*(internal=true|(scheme|type)=internal)/i;

function hasPublicGateway(objects: ObjectIndex): boolean {
  return objects.ofKind(GATEWAY_API, 'Gateway').some(({ name }) => PUBLIC_NAME.test(name));
}

/** Beside a Gateway that is named as public, the others are not. */
export function isPrivateGateway(objects: ObjectIndex, { parent, gateway }: Attachment): boolean {
  // A Service as a parent is the mesh, inside the cluster.
  if (parent.kind === 'Service') return true;
  const { spec, metadata } = record(gateway?.body);
  const annotations = Object.entries({
    ...record(metadata?.annotations),
    ...record(spec?.infrastructure?.annotations),
  });
  if (annotations.some((pair) => INTERNAL_BALANCER.test(pair.join('=')))) return true;
  const names = `${parent.name} ${parent.holder.sectionName} ${spec?.gatewayClassName}`;
  return PRIVATE_NAME.test(names) || (!PUBLIC_NAME.test(names) && !!gateway && objects.view(hasPublicGateway));
}
