// The built-in ecosystems are written in these same types, so they are declared in the layer that reads them.
export * from '../model/facts';
