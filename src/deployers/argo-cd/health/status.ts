import { KubeObject, list, text, Untyped } from '../../../manifest/json';

/** Argo CD fails a sync on Degraded, moves on at Healthy, and keeps waiting on the rest. */
export type HealthStatus = 'Healthy' | 'Suspended' | 'Progressing' | 'Degraded' | 'Unknown';

export interface Health {
  readonly status: HealthStatus;
  /** Why it is not healthy. May be empty. */
  readonly message: string;
}

/** Judges an object as the API server returns it. */
export type HealthRule = (live: KubeObject) => Health;

export const HEALTHY: Health = { status: 'Healthy', message: '' };
export const UNSEEN = progressing('its controller has not seen this version yet');

export function progressing(message: unknown): Health {
  return { status: 'Progressing', message: text(message) };
}

export function degraded(message: unknown): Health {
  return { status: 'Degraded', message: text(message) };
}

export function suspended(message: unknown): Health {
  return { status: 'Suspended', message: text(message) };
}

/** The condition of this type, and of this status if one is given, among the `conditions` of a status block. */
export function conditionOf(holder: Untyped, type: string, status?: 'True' | 'False'): Untyped {
  return list(holder?.conditions).find(
    (condition) => condition?.type === type && (!status || condition.status === status),
  );
}

export function explanationOf(condition: Untyped): string {
  return text(condition?.message) || text(condition?.reason);
}

/** The usual rule of a custom resource: one condition, whose False is a failure. */
export function byCondition(type: string): HealthRule {
  return ({ status }) => {
    const condition = conditionOf(status, type);
    if (condition?.status === 'True') return HEALTHY;
    if (condition?.status === 'False') return degraded(explanationOf(condition));
    return progressing(explanationOf(condition) || `its controller has not reported ${type}`);
  };
}
