// Bedrock streams in AWS's binary event format, where other services send server-sent events.
import { gzipSync } from "node:zlib";

export const AWS_EVENT_STREAM = { "content-type": "application/vnd.amazon.eventstream" };

const STRING_TYPE = 7;

/** Converts one server-sent event into a frame: two lengths, a checksum, headers, the payload and another checksum. */
export function toAwsFrame(event: string): Buffer {
  const data = event.slice(event.indexOf("data: ") + "data: ".length).trim();
  const { error } = JSON.parse(data);
  const kind = error
    ? { ":message-type": "exception", ":exception-type": error.type }
    : { ":message-type": "event", ":event-type": "chunk" };
  const headers = Buffer.concat(Object.entries({ ...kind, ":content-type": "application/json" }).map(toHeader));
  const payload = Buffer.from(JSON.stringify(error ?? { bytes: Buffer.from(data).toString("base64") }));

  const lengths = Buffer.concat([uint32(headers.length + payload.length + 16), uint32(headers.length)]);
  return withChecksum(Buffer.concat([withChecksum(lengths), headers, payload]));
}

const toHeader = ([name, value]) =>
  Buffer.from([name.length, ...Buffer.from(name), STRING_TYPE, 0, value.length, ...Buffer.from(value)]);

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Node 20.12 has no `zlib.crc32`, but a gzip file ends with the CRC-32 and the length of its content. */
function withChecksum(bytes: Buffer): Buffer {
  const zipped = gzipSync(bytes);
  return Buffer.concat([bytes, uint32(zipped.readUInt32LE(zipped.length - 8))]);
}
