interface GraphNode {
  id: string;
  dependsOn: string[];
}

/**
 * Runs each node once its dependencies have succeeded, up to `limit` at a time. A failure stops only the nodes that
 * depend on it. When nothing more can run, returns the errors by node id.
 */
export async function runGraph<Node extends GraphNode>(
  nodes: Node[],
  limit: number,
  run: (node: Node) => Promise<void>,
): Promise<Map<string, unknown>> {
  const waiting = new Set(nodes);
  const running = new Set<Promise<void>>();
  const done = new Set<string>();
  const errors = new Map<string, unknown>();

  for (;;) {
    const ready = [...waiting].filter(({ dependsOn }) => dependsOn.every((id) => done.has(id)));
    for (const node of ready.slice(0, limit - running.size)) {
      waiting.delete(node);
      const finished = run(node)
        .then(
          () => void done.add(node.id),
          (error: unknown) => void errors.set(node.id, error),
        )
        .finally(() => running.delete(finished));
      running.add(finished);
    }
    if (!running.size) return errors;
    await Promise.race(running);
  }
}
