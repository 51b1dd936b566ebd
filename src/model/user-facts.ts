import { listOf, mapOf, parseShape, Shape, valibot } from '../findings/shape';
import { isBuiltInGroup } from '../manifest/kinds';
import { Origin } from '../manifest/resource';
import { closestWord, suggest } from '../manifest/spelling';
import { builtInKindsByName } from '../schema/built-in/versions';
import { SUPPLIES } from './ecosystems/ecosystem';
import { ChartFacts, Facts, InjectorFacts, KindFacts, RelatedObject } from './facts';
import { withPlaceholdersAs } from './placeholders';

/** Gives the fix for a text, if it needs one. */
type TextRule = (value: string) => string | undefined;

const KIND_EXAMPLE = 'group/Kind with no version, such as acme.example.com/Database';
const KIND = /^(?!v\d+\/)[a-z0-9][-a-z0-9.]*\/(?!v\d)[A-Za-z]\w*$/;
const RELATED_KIND = /^((?!v\d+\/)[a-z0-9X][-a-z0-9.X]*\/(?!v\d)[A-Za-z]|[A-Z])\w*$/;
const PROVIDED = /^(\*\.)?[a-z0-9X][-a-z0-9.X]*\/(\*|(?!v\d)[A-Za-z]\w*)$/;
const PROVIDED_EXAMPLE = 'group/Kind or group/*, such as acme.example.com/*';

/** A kind that no cluster can have would match no object, and its facts would do nothing. */
function fixForBuiltInKind(written: string): string | undefined {
  const [, group = '', kind] = /^(?:([\w.-]+)\/)?(\w+)$/.exec(written) ?? [];
  // The group of a CRD has a dot.
  if (!kind || (group.includes('.') && !isBuiltInGroup(group))) return undefined;
  const meant = closestWord(kind, [...builtInKindsByName().keys()]);
  if (!meant) return group ? undefined : `Kubernetes has no such kind, so write ${KIND_EXAMPLE}`;
  const right = [builtInKindsByName().get(meant)![0].group, meant].filter(Boolean).join('/');
  return right === written ? undefined : `write ${right}`;
}

function textLike(syntax: RegExp, expected: string, options: { placeholders?: boolean; rule?: TextRule } = {}): Shape {
  const v = valibot();
  const fixFor: TextRule = (value) => {
    const plain = options.placeholders ? withPlaceholdersAs(value, 'X') : value;
    if (plain === undefined) return 'that has a malformed placeholder, so write one as $(spec.name|metadata.name)';
    return options.rule?.(value) ?? (syntax.test(plain) ? undefined : `write ${expected}`);
  };
  return v.pipe(
    v.string(`write ${expected}`),
    v.check(
      (value) => !fixFor(value),
      ({ input }) => fixFor(input)!,
    ),
  );
}

/** What a user may write as `Facts`. */
function factsShape(): Shape {
  const v = valibot();
  const placeholders = true;
  const name = textLike(/^[^\s*]+$/, 'a name, such as $(metadata.name)-credentials', { placeholders });
  const supplies = v.picklist(SUPPLIES, ({ input }) => suggest(typeof input === 'string' ? input : '', SUPPLIES));
  const relatedKind = textLike(RELATED_KIND, `Secret or the like, or ${KIND_EXAMPLE}`, {
    placeholders,
    rule: fixForBuiltInKind,
  });
  const related = listOf(mapOf<RelatedObject>({ kind: relatedKind, name, namespace: name }, 'kind', 'name'));
  const flag = v.boolean('write true or false, without quotes');
  const kind = mapOf<KindFacts>(
    {
      // Facts cannot describe a kind of the core group, so no spelling of one is suggested.
      kind: textLike(KIND, KIND_EXAMPLE, {
        rule: (value) => (KIND.test(value) ? fixForBuiltInKind(value) : undefined),
      }),
      makes: related,
      needs: related,
      provides: listOf(textLike(PROVIDED, PROVIDED_EXAMPLE, { placeholders })),
      installs: textLike(/^\S+$/, "the chart's name, such as $(spec.chart)", { placeholders }),
      podTemplate: textLike(/^[\w-]+(\.[\w-]+)*$/, 'the path of a field, such as spec.template'),
      supplies,
      readAtStartUp: flag,
      needsOperator: flag,
      holdsData: flag,
    },
    'kind',
  );
  const chart = mapOf<ChartFacts>(
    {
      names: listOf(textLike(/^[\w.-]+$/, 'a name with no repository or version, such as acme-operator')),
      provides: listOf(textLike(PROVIDED, PROVIDED_EXAMPLE)),
      supplies,
    },
    'names',
  );
  const injector = mapOf<InjectorFacts>(
    {
      webhook: textLike(/^[\w.-]+$/, "the name of the webhook's entry, such as inject.acme.example.com"),
      optIn: listOf(textLike(/^[\w./-]+$/, 'the key of an annotation or label, with no value')),
    },
    'webhook',
    'optIn',
  );
  return mapOf<Facts>({ kinds: listOf(kind), charts: listOf(chart), injectors: listOf(injector) });
}

/** @throws InputError with all that is wrong in a user's facts */
export function parseFacts(value: unknown, origin: Origin): Facts {
  return parseShape<Facts>(factsShape(), value, 'invalid-facts', origin, 'facts');
}
