import { Finding } from '../../findings/finding';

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
