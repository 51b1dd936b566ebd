import { ApiObject, App, Chart, Testing } from 'cdk8s';
import { WaveChart } from 'cdk8s-waves';
import fc from 'fast-check';
import { parseManifests } from '../../src/input/files';
import { contentsOf, scratch } from '../support/charts';
import { accepted, installs, label, needsOf, somePins } from '../support/installs';
import {
  add,
  annotated,
  at,
  certificate,
  chartOf,
  configMap,
  deployment,
  ingress,
  issuer,
  mountsSecret,
  namespace,
  planned,
  WAVE,
  widget,
} from '../support/objects';

const SETTINGS = { seed: 20261225, numRuns: 30 };

function filesOf(objects: any[]): Record<string, string> {
  const app = new App({ outdir: scratch() });
  chartOf(objects, {}, app);
  accepted(() => app.synth());
  return contentsOf(app.outdir);
}

test('each object appears once, in the file of its wave, and names sort into apply order', () => {
  fc.assert(
    fc.property(installs(somePins), (objects) => {
      const files = Object.entries(filesOf(objects));
      const waves = files.map(([file]) =>
        Number(/^test\.\d+\.wave-((minus-)?\d+)\.k8s\.yaml$/.exec(file)![1].replace('minus', '')),
      );
      expect(waves).toEqual([...new Set(waves)].sort((a, b) => a - b));
      const found = files.flatMap(([file, text], position) => {
        expect(text.startsWith('---\n')).toBe(true);
        const bodies = parseManifests(text, file).map(({ body }) => body);
        expect(new Set(bodies.map(({ metadata }) => metadata.annotations[WAVE]))).toEqual(
          new Set([String(waves[position])]),
        );
        return bodies.map(label);
      });
      expect(found.sort()).toEqual(objects.map(label).sort());
    }),
    SETTINGS,
  );
});

test('a wave that the user set is never moved, and what it needs is before it', () => {
  fc.assert(
    fc.property(installs(somePins), (objects) => {
      const { wave, labels } = accepted(() => planned(objects));
      for (const body of objects) {
        const pin = body.metadata.annotations?.[WAVE];
        if (pin !== undefined) expect(wave(label(body))).toBe(Number(pin));
        for (const [needed, gap] of needsOf(body).filter(([other]) => labels.includes(other))) {
          expect(wave(needed) + gap).toBeLessThanOrEqual(wave(label(body)));
          expect(labels.indexOf(needed)).toBeLessThan(labels.indexOf(label(body)));
        }
      }
    }),
    { ...SETTINGS, numRuns: 80 },
  );
});

test('with no pins, only a true cycle is refused', () => {
  fc.assert(
    fc.property(installs(fc.constant(undefined)), (objects) => {
      const withoutLoops = objects.filter((body) => !body.spec?.ca);
      expect(planned(withoutLoops).labels).toHaveLength(withoutLoops.length);
    }),
    { ...SETTINGS, numRuns: 100 },
  );
});

test('shuffling the input changes no byte', () => {
  const shuffled = installs(somePins).chain((objects) =>
    fc.tuple(fc.constant(objects), fc.shuffledSubarray(objects, { minLength: objects.length })),
  );
  fc.assert(
    fc.property(shuffled, ([objects, others]) => {
      expect(filesOf(others)).toEqual(filesOf(objects));
    }),
    SETTINGS,
  );
});

test('adding unrelated objects changes no other wave', () => {
  const unrelated = fc.subarray(
    [
      issuer('x'),
      certificate('x', 'x'),
      deployment('x', mountsSecret('x')),
      ingress('x'),
      configMap('x'),
      namespace('x'),
    ],
    { minLength: 1 },
  );
  const nearPins = fc.integer({ min: -5, max: 5 });
  fc.assert(
    fc.property(
      installs(fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary: nearPins })),
      unrelated,
      (drawn, added) => {
        // To a webhook on everything, and to a hook's own namespace, nothing is unrelated.
        const objects = drawn.filter((body) => body.webhooks?.[0].rules[0].apiGroups[0] !== '*');
        const elsewhere = added.map((body) =>
          body.metadata.namespace ? { ...body, metadata: { ...body.metadata, namespace: 'x' } } : body,
        );
        const [before, after] = [accepted(() => planned(objects)), planned([...objects, ...elsewhere])];
        expect(before.labels.map(after.wave)).toEqual(before.labels.map(before.wave));
      },
    ),
    SETTINGS,
  );
});

describe('values', () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string({ unit: fc.constantFrom(...' \n\t:#-.0e1_xyno\'"~') }),
    fc.constantFrom('no', '0644', '1e3', '12:30'),
  );
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 3 },
      text,
      fc.boolean(),
      fc.integer(),
      fc.double({ noNaN: true, min: 0.001, max: 1e9 }),
      fc.array(tie('json'), { maxLength: 3 }),
      fc.dictionary(text, tie('json'), { maxKeys: 3, noNullPrototype: true }),
    ),
  }));

  // test/shared has the same property with the real kubectl, which this reader is tested to match.
  test('are read back as they were given', () => {
    fc.assert(
      fc.property(json, (value) => {
        const [[file, written]] = Object.entries(filesOf([{ ...widget('a'), spec: { value } }]));
        expect(parseManifests(written, file)[0].body.spec).toEqual({ value });
      }),
      { ...SETTINGS, numRuns: 60 },
    );
  });

  test('give the same file whether or not cdk8s serialises them, and are left as they were', () => {
    fc.assert(
      fc.property(fc.oneof(json, fc.jsonValue({ maxDepth: 3 })), (drawn) => {
        const given = JSON.stringify(drawn, (key, item) => (key in Object.prototype ? undefined : item));
        // Built here, because what JSON.parse makes under jest is of another realm and would never take the short cut.
        const spec = {
          value: JSON.parse(given, (_, item) =>
            item && typeof item === 'object' ? Object.assign(Array.isArray(item) ? [] : {}, item) : item,
          ),
        };
        const [direct, throughCdk8s] = [[], [{ resolve: () => undefined }]].map((resolvers) => {
          const app = new App({ outdir: scratch(), resolvers });
          chartOf([{ ...widget('a'), spec }], {}, app);
          app.synth();
          return contentsOf(app.outdir);
        });
        expect(direct).toEqual(throughCdk8s);
        expect(JSON.stringify(spec.value)).toBe(given);
      }),
      SETTINGS,
    );
  });

  test('are what cdk8s itself makes of a raw object, key for key', () => {
    const loose = fc
      .jsonValue({ maxDepth: 3 })
      .map((value) =>
        JSON.parse(JSON.stringify(value ?? null), (key, item) => (key in Object.prototype ? undefined : item)),
      );
    fc.assert(
      fc.property(loose, loose, (spec, extra) => {
        const [stock, ours] = [Chart, WaveChart].map((ChartClass) => {
          const chart = new ChartClass(new App(), 'test', { labels: { team: 'a' } });
          const object: ApiObject = add(
            chart,
            at(
              0,
              annotated(
                { ...configMap('a'), status: {}, spec, metadata: { name: 'a', extra } },
                { 'waive.cdk8s-waves/unknown-field': 'any JSON will do' },
              ),
            ),
          );
          object.metadata.addFinalizers('example.com/keep');
          return JSON.stringify(Testing.synth(chart));
        });
        expect(ours).toBe(stock);
      }),
      { ...SETTINGS, numRuns: 60 },
    );
  });
});
