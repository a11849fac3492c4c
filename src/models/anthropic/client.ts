import type Anthropic from "@anthropic-ai/sdk";
import type { ClientOptions as VertexOptions } from "@anthropic-ai/vertex-sdk";
import { ExtensionError } from "../../base/extensions/load.ts";
import type { Endpoint } from "../endpoint.ts";
import { createIsolatedClient } from "../transport.ts";

type MessagesClient = { messages: Pick<Anthropic["messages"], "create"> };

const SHARED_OPTIONS = { streamIdleTimeout: null, openTelemetry: false } as const;

/**
 * Each client is given its credentials. Left to itself, a cloud's SDK would search the daemon's environment, the home
 * folder and the machine's metadata service, and could bill an account that the submitter never chose.
 */
export async function createMessagesClient(endpoint: Endpoint): Promise<MessagesClient> {
  const { cloud, awsKeys } = endpoint;

  if (cloud?.name === "bedrock") {
    const { AnthropicBedrock } = await import("@anthropic-ai/bedrock-sdk").catch(explainMissing("bedrock"));
    return createIsolatedClient(endpoint, (options) => {
      const common = { ...options, ...SHARED_OPTIONS, awsRegion: cloud.region };
      return awsKeys ? new AnthropicBedrock({ ...common, ...awsKeys, apiKey: null }) : new AnthropicBedrock(common);
    });
  }

  if (cloud?.name === "vertex") {
    const { AnthropicVertex } = await import("@anthropic-ai/vertex-sdk").catch(explainMissing("vertex"));
    return createIsolatedClient(endpoint, ({ apiKey, ...options }) => {
      // The SDK ignores its own `accessToken` option. This is the only method that it calls on an auth client.
      const getRequestHeaders = async () => new Headers({ authorization: `Bearer ${apiKey}` });
      const authClient = { getRequestHeaders } as VertexOptions["authClient"];
      const { region, project: projectId } = cloud;
      return new AnthropicVertex({ ...options, ...SHARED_OPTIONS, region, projectId, authClient });
    });
  }

  const { Anthropic: Client } = await import("@anthropic-ai/sdk");
  return createIsolatedClient(endpoint, (options) => new Client({ ...options, ...SHARED_OPTIONS }));
}

const explainMissing = (cloud: string) => (error: NodeJS.ErrnoException) => {
  if (!error.code?.endsWith("MODULE_NOT_FOUND")) throw error;
  throw new ExtensionError(
    `The ${cloud} provider needs one more package beside goald: npm install --global @anthropic-ai/${cloud}-sdk@1`,
  );
};
