import { parseTemplateOutput } from '../../src/input/helm';

const output = (second: string) =>
  'Pulled: registry.example.com/shop:1.0.0\nDigest: sha256:0\n' +
  '---\n# Source: shop/templates/a.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n' +
  `---\n# Source: shop/templates/b.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: b}\n${second}`;

test("each object points at its template, and Helm's report of a pull is passed over", () => {
  const origins = parseTemplateOutput(output(''), 'ns/shop', String).map(({ origin }) => origin);
  expect(origins).toEqual(
    ['a', 'b'].map((name) => ({ file: `shop/templates/${name}.yaml`, release: 'ns/shop', chart: 'shop' })),
  );
});

test('a repeated key is refused at its template, unless the caller accepts it as Argo CD does', () => {
  const [repeated, onRepeatedKey] = [output('data: {a: x}\ndata: {a: y}\n'), jest.fn()];

  expect(() => parseTemplateOutput(repeated, 'ns/shop', String)).toThrow('[shop/templates/b.yaml] duplicate-key');
  expect(parseTemplateOutput(repeated, 'ns/shop', String, onRepeatedKey)).toHaveLength(2);
  expect(onRepeatedKey.mock.calls).toMatchObject([[{ origin: { file: 'shop/templates/b.yaml' } }]]);
});

test('a CRD whose file starts with a separator is known to be of the folder crds', () => {
  const crd = '{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a}}';
  const documents = parseTemplateOutput(output(`---\n# Source: shop/crds/a.yaml\n---\n${crd}\n`), 'ns/shop', String);
  expect(documents.at(-1)!.origin).toMatchObject({ file: 'shop/crds/a.yaml', isOfCrdsFolder: true });
});
