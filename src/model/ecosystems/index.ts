import { argoCd } from './argo-cd';
import { Ecosystem } from './ecosystem';

export const ECOSYSTEMS: readonly Ecosystem[] = [argoCd];
