import { hasHealthCheck } from '../../deployers/argo-cd/health';
import { Resource } from '../../manifest/resource';
import { possibleInstallers } from '../../model/guesses/crd-installers';
import { waitsForPerson } from '../../model/knowledge';
import { ObjectIndex } from '../../model/object-index';
import { allProvisions } from '../../model/provides';
import { resolveKind } from '../../model/resolve-kind';
import { kindsOfChildren, operands, RunTimeKind, runTimeKinds } from '../../model/run-time-kinds';
import { Edge, Preference, present, ready, Rule, Vertex } from '../edge';
import { afterAll, GUESS, REJECTED, SILENT } from './connect';

// A resource is rejected until its CRD exists, and a wave that fails is the last that Argo CD applies.

const isJudged = ({ group, kind }: Pick<Resource, 'group' | 'kind'>): boolean => hasHealthCheck(group, kind);

function providesReason(kind: string): string {
  return `that provides the kind ${kind}`;
}

/**
 * The user has said that an object brings a kind: an operator that makes its own CRDs, or an Application that installs
 * them.
 */
export const providerBeforeKind: Rule = (objects) => {
  const isDeclared = objects.view(allProvisions).kinds.some(({ by }) => by === 'annotation');
  const inferred = isDeclared ? objects.view(runTimeKinds).filter(({ evidence }) => evidence === 'guessed') : [];
  const guessed = new Set(inferred.map(({ group, kind }) => `${group}/${kind}`));
  return (isDeclared ? objects.kinds : []).flatMap((resources): Edge[] => {
    const { group, kind } = resources[0];
    const providers = resolveKind(objects, group, kind).declared;
    if (providers.length === 0) return [];
    const hazard = objects.definitionOf(group, kind) ? undefined : REJECTED;
    // A bundle declares what its plan guessed, and that stays a guess.
    const guess = guessed.has(`${group}/${kind}`);
    return afterAll(`providers of ${group}/${kind}`, providers, resources, (before, resource) =>
      ready(before, resource, providesReason(kind), { hazard, guess }),
    );
  });
};

function afterProviders(objects: ObjectIndex, { group, kind, resources, providers, evidence }: RunTimeKind): Edge[] {
  const reason = providesReason(kind);
  const guess = evidence === 'guessed';
  const preference = guess ? Preference.WEAK : Preference.STRONG;
  const byHand = providers.filter((provider) => waitsForPerson(objects, provider));
  const automatic = providers.filter((provider) => !waitsForPerson(objects, provider));
  return [
    ...afterAll(`CRD of ${group}/${kind}`, automatic, resources, (before, user) =>
      ready(before, user, reason, { preference, guess }),
    ),
    ...afterAll(`CRD of ${group}/${kind} by hand`, byHand, resources, (before, user) =>
      present(before, user, reason, guess ? GUESS : SILENT),
    ),
  ];
}

export const installerBeforeKind: Rule = (objects) =>
  objects
    .view(runTimeKinds)
    .concat(objects.view(kindsOfChildren))
    .filter(({ evidence }) => evidence)
    .flatMap((runTimeKind) => afterProviders(objects, runTimeKind));

/** Where we are not sure what brings a CRD, its resources at least come no earlier than anything that could. */
export const possibleInstallerBeforeKind: Rule = (objects) => {
  const uncertain = objects
    .view(runTimeKinds)
    .filter(({ evidence, isDeclared }) => (evidence ? evidence === 'guessed' : !isDeclared))
    // One with a health check goes last anyway, unless a gate needs it, and then its CRD is likely to be there.
    .filter((runTimeKind) => !(runTimeKind.wellKnown && isJudged(runTimeKind)));
  if (uncertain.length === 0) return [];
  const installers = new Set(possibleInstallers(objects));
  const usersOf = (kinds: RunTimeKind[]): Resource[] =>
    kinds.flatMap(({ resources }) => resources).filter((resource) => !installers.has(resource));
  const connect = (before: Vertex, resource: Resource): Edge =>
    present(before, resource, `that may be what installs the CRD of ${resource.kind}`, GUESS);
  const early = uncertain.filter((runTimeKind) => !runTimeKind.wellKnown && !isJudged(runTimeKind));
  return [
    ...afterAll('whatever installs CRDs', [...installers], usersOf(uncertain), connect),
    ...afterAll('whatever sets up operators', operands(objects).filter(isJudged), usersOf(early), connect),
  ];
};
