import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { onTestFinished } from "vitest";
import { scratch } from "../scratch.ts";

/** A proxy on loopback that answers as `host`, with a self-signed certificate, and sends every request to `modelUrl`. */
export async function startTlsProxy(host: string, modelUrl: string) {
  const folder = scratch();
  const [keyFile, certificate] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=${host} -addext subjectAltName=DNS:${host}`.split(" ");
  execFileSync("openssl", [...request, "-keyout", keyFile, "-out", certificate], { stdio: "ignore" });
  const identity = { key: readFileSync(keyFile), cert: readFileSync(certificate) };

  const proxy = createServer().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    const client = new TLSSocket(socket, { isServer: true, ...identity });
    pipeline(client, connect(Number(new URL(modelUrl).port), "127.0.0.1"), client, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());

  return { url: `http://127.0.0.1:${proxy.address().port}`, certificate };
}
