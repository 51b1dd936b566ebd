import { Untyped } from '../manifest/json';
import { FAULTY_CALL, FaultyCall, ShapeCheck } from './shape-check';
import { NameOf, PUBLIC_TYPES, PublicType } from './table';

/**
 * Makes every static factory of a class check its arguments, and see only those that are safe to read.
 * A factory has no construct to report on, so what is wrong is reported by the one that is given its result.
 */
export function checkFactories(className: NameOf<'class'>, type: Untyped): void {
  // Results are known by their class's name, which a bundler may have changed.
  Object.defineProperty(type, 'name', { value: className });
  for (const method of (PUBLIC_TYPES[className] as Extract<PublicType, { kind: 'class' }>).factories) {
    const factory = type[method];
    const name = `${className}.${method}`;
    type[method] = (...given: unknown[]): unknown => {
      const check = new ShapeCheck();
      const result = factory.apply(type, check.call(name, given, ''));
      const call: FaultyCall = { name, given };
      if (check.problems.length > 0) Object.defineProperty(result, FAULTY_CALL, { value: call, configurable: true });
      return result;
    };
  }
}
