export const COMMANDS = ['input-in-output', 'partial-input'] as const;
