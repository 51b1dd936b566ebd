let failedStep: string | undefined;

/** Each step builds on the last, so after a failure the rest fail at once instead of timing out. */
export function step(name: string, run: () => unknown): void {
  test(name, async () => {
    if (failedStep) throw new Error(`not run, after the failure of "${failedStep}"`);
    failedStep = name;
    await run();
    failedStep = undefined;
  });
}
