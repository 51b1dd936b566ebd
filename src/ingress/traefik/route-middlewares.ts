export * from '../dialects/traefik/route-middlewares';
