import { Finding } from '../../findings/finding';
import { list } from '../../manifest/json';
import { ObjectIndex } from '../../model/object-index';

export const GATEWAY_API_OFF: Pick<Finding, 'id' | 'cause' | 'fix'> = {
  id: 'gateway-api-off',
  cause: 'a solver goes through a Gateway, but cert-manager is not told to use the Gateway API, so it never answers',
  fix: "set gatewayApi on the CertManagerStack, or give cert-manager's controller --enable-gateway-api",
};

/** The value of the last `--name=value` among a container's arguments. A bare flag is `true`. */
export function flagOf(args: readonly unknown[], name: string): string | undefined {
  const flag = args.map(String).findLast((arg) => arg === `--${name}` || arg.startsWith(`--${name}=`));
  return flag && (flag.includes('=') ? flag.slice(name.length + 3) : 'true');
}

/** A controller with a configuration file is given the benefit of the doubt. */
export function mayServeGateways(controllerArgs: readonly unknown[]): boolean {
  const enabled = flagOf(controllerArgs, 'enable-gateway-api');
  return enabled === undefined ? flagOf(controllerArgs, 'config') !== undefined : enabled !== 'false';
}

/** The arguments of each controller of cert-manager's that is in the input. */
export function controllerArgsIn(objects: ObjectIndex): (readonly unknown[])[] {
  return objects
    .ofKind('apps', 'Deployment')
    .map(({ body }) => list(body.spec?.template?.spec?.containers)[0])
    .filter((container) => container?.name === 'cert-manager-controller')
    .map(({ args }) => list(args));
}
