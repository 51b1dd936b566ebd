#!/usr/bin/env node
import { processIo } from './io';
import { runCommand } from './program';

// A reader that stops early, such as `head`, is no failure, and must not cut an install short.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

void runCommand(process.argv.slice(2), processIo()).then((status) => {
  process.exitCode = status;
});
