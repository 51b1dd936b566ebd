import { App } from 'cdk8s';
import { synthApp, synthAppYaml } from './layouts';

/**
 * An App that writes each WaveChart as one file per wave, and other charts as cdk8s does.
 *
 * In TypeScript and JavaScript a stock `App` does the same. Use this one in other languages, and as the base of an App
 * class of your own.
 */
export class WaveApp extends App {
  /**
   * Writes the bundles, and removes those of an earlier synthesis that are now stale. If it fails, it changes no file.
   */
  public override synth(): void {
    synthApp(this);
  }

  /** All charts as one YAML stream, in apply order. */
  public override synthYaml(): string {
    return synthAppYaml(this);
  }
}
