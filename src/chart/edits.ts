import { ApiObject } from 'cdk8s';
import { IConstruct } from 'constructs';
import { Untyped } from '../manifest/json';
import { patchesOf } from './exact-object';

/** The constructs, and what can be added to each after it is made. */
export function editsIn(root: IConstruct): unknown[] {
  return root.node
    .findAll()
    .flatMap((each: Untyped) =>
      ApiObject.isApiObject(each)
        ? [each, patchesOf(each).length, ...Object.values((each.metadata as Untyped).annotations ?? {})]
        : [each, each.node.dependencies.length],
    );
}

/** cdk8s runs every validation again for each chart, so what is costly is skipped in an app that has not changed. */
export function isUnchanged(root: IConstruct, last: readonly unknown[] | undefined): boolean {
  const edits = editsIn(root);
  return edits.length === last?.length && edits.every((edit, index) => edit === last[index]);
}
