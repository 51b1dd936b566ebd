import { Check } from '../check';
import { invalidMiddlewares } from './middlewares';
import { invalidRules } from './rules';

export const TRAEFIK_CHECKS: readonly Check[] = [invalidMiddlewares, invalidRules];
