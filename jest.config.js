// Types are checked once by `npm run typecheck`, so tests only transpile.
const transpile = { jsc: { parser: { syntax: 'typescript' }, target: 'es2022' } };
const common = {
  testEnvironment: 'node',
  // The CEL library is an ES module, which Node can `require` and jest cannot.
  transform: { '\\.ts$|/cel-js/.*\\.js$': ['@swc/jest', transpile] },
  transformIgnorePatterns: ['/node_modules/(?!@marcbachmann/cel-js/)'],
  moduleNameMapper: { '^cdk8s-waves$': '<rootDir>/src' },
  modulePathIgnorePatterns: ['<rootDir>/(lib|packages|\\.tools)/'],
};

module.exports = {
  testTimeout: 120_000,
  maxWorkers: '100%',
  globalSetup: '<rootDir>/test/support/global-setup.js',
  projects: [
    {
      ...common,
      displayName: 'unit',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: ['<rootDir>/test/(shared|cluster)/'],
    },
    { ...common, displayName: 'shared', testMatch: ['<rootDir>/test/shared/**/*.test.ts'] },
    { ...common, displayName: 'cluster', testMatch: ['<rootDir>/test/cluster/**/*.test.ts'] },
  ],
};
