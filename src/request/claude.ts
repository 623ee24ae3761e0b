/**
 * Claude binds its thinking to the messages before it, and rejects a request that lacks something which an earlier one
 * had. So nothing may be added for it that a later request could lose: no reminder, and no note that is only in memory.
 */
export function bindsThinking(modelId: string): boolean {
  return /claude/i.test(modelId);
}
