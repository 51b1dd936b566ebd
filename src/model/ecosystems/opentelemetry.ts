// From open-telemetry/opentelemetry-operator: its pod webhook and internal/naming.
import { chart, Ecosystem, suffixed } from './ecosystem';

const LANGUAGES = ['java', 'nodejs', 'python', 'dotnet', 'go', 'apache-httpd', 'nginx', 'sdk'];

export const opentelemetry: Ecosystem = {
  kinds: [{ kind: 'opentelemetry.io/OpenTelemetryCollector', makes: suffixed('Service', '-collector') }],
  charts: [chart('opentelemetry-operator opentelemetry-kube-stack opentelemetry-product', 'opentelemetry.io')],
  injectors: [
    {
      webhook: 'mpod.kb.io',
      charts: ['opentelemetry-operator', 'opentelemetry-kube-stack'],
      optIn: [
        'sidecar.opentelemetry.io/inject',
        ...LANGUAGES.map((language) => `instrumentation.opentelemetry.io/inject-${language}`),
      ],
    },
  ],
};
