/** Bad usage, input or settings. The message names the cause and the cure, and is shown without a stack. */
export class UserError extends Error {}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));
