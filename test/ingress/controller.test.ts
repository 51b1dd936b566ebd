import { Testing } from 'cdk8s';
import {
  ConfigurableIngress,
  IngressDialect,
  IngressTls,
  Issuer,
  Traefik,
  TraefikWithPersistentAcme,
  WaveChart,
} from 'cdk8s-waves';
import { failureOf, only } from '../support/charts';
import { newChart, refusal, SHOP } from './support';

const email = 'ops@example.com';

function synthesise(propsIn: (chart: WaveChart) => object): any[] {
  const chart = newChart();
  new ConfigurableIngress(chart, 'shop', { ...SHOP, ...propsIn(chart) });
  return Testing.synth(chart);
}

describe('with a controller', () => {
  const underNginx = (classAliases: string[]) =>
    synthesise((chart) => ({
      controller: new Traefik(chart, 'traefik', { classAliases, preserveClientAddress: true }),
      className: 'nginx',
      allowedCidrs: ['10.0.0.0/8'],
    }));

  test('a class that it does not serve is refused', () => {
    expect(failureOf(() => underNginx([]))).toContain(
      'class-not-served: className is "nginx", but controller serves only traefik',
    );
  });

  test('an alias is a class that it serves', () => {
    expect(only(underNginx(['nginx']), 'Ingress', 'shop').spec.ingressClassName).toBe('nginx');
  });

  test('the resolver of another Traefik is refused', () => {
    expect(
      failureOf(() =>
        synthesise((chart) => ({
          controller: new Traefik(chart, 'internal', { name: 'internal' }),
          tls: IngressTls.fromResolver(new TraefikWithPersistentAcme(chart, 'public', { email })),
        })),
      ),
    ).toContain('foreign-resolver');
  });

  test.each([true, false])('challenges pass if tls is from an issuer that does not know it: %s', (fromIssuer) => {
    const objects = synthesise((chart) => ({
      controller: new TraefikWithPersistentAcme(chart, 'traefik', { email }),
      tls: fromIssuer
        ? IngressTls.fromIssuer(Issuer.existing(chart, 'issuer', { name: 'letsencrypt' }))
        : IngressTls.fromSecret('shop'),
    }));
    expect(
      only(objects, 'Deployment').spec.template.spec.containers[0].args.includes(
        '--entrypoints.web.allowacmebypass=true',
      ),
    ).toBe(fromIssuer);
  });
});

describe('a prop that would be ignored', () => {
  const issuer: any = { requestCertificate: () => undefined };
  test.each<[object, string]>([
    [{ allowedCIDRs: ['10.0.0.0/8'] }, 'did you mean allowedCidrs?'],
    [{ basicAuth: 'users' }, 'did you mean basicAuthSecretName?'],
    [{ host: undefined, hostname: 'shop.example.com' }, 'did you mean host?'],
    [{ paths: [{ path: '/', pathtype: 'Exact' }] }, 'paths[0].pathtype is not a prop'],
    [{ paths: [{ path: '/admin', allowedCidrs: ['10.0.0.0/8'] }] }, 'the path would be open to all'],
    [{ tls: IngressTls.fromIssuer(issuer, { secret: 'shop' } as any) }, 'did you mean secretName?'],
    [{ tls: IngressTls.fromIssuer(issuer, 'shop' as any) }, 'tls.options is not an object'],
    [{ dialect: IngressDialect.traefik({ httpsEntrypoint: 'tls' } as any) }, 'did you mean httpsEntryPoint?'],
    [{ dialect: IngressDialect.nginx({ seeClientAddress: true } as any) }, 'did you mean seesClientAddress?'],
    [{ dialect: IngressDialect.gateway({ name: 'edge', httpslistener: 'tls' } as any) }, 'did you mean httpsListener?'],
    [{ dialect: IngressDialect.awsAlb({ certificateArn: 'arn' } as any) }, 'did you mean certificateArns?'],
    [{ dialect: IngressDialect.awsAlb({ certificateArns: 'arn' } as any) }, 'dialect.certificateArns is not a list'],
  ])('is refused, case %#', (props, message) => {
    expect(refusal(props)).toContain(message);
  });

  test('is refused even if it is like no other', () => {
    expect(refusal({ team: 'shop' } as any)).toContain('unknown-prop');
  });
});
