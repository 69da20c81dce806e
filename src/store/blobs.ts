/** Content too large for a row: uploads and results. One that no job comes to name is removed in time. */
export interface Blobs {
  /** Resolves with the new blob's name once it is on disk. If `bytes` throws, nothing is kept. */
  write(bytes: AsyncIterable<string | Uint8Array>): Promise<string>;
  read(name: string): AsyncIterable<Uint8Array>;
  remove(name: string): Promise<void>;
}
