import type { Transport, TransportRequest, TransportResponse } from '../../../core/src/internal.js';
import type { ResourceRequest, Write } from './requests.js';

export interface InterceptedWrite {
  readonly write: Write;
  readonly request: TransportRequest;
  send(): Promise<TransportResponse>;
}

/** A GET of one object. */
export interface InterceptedRead {
  readonly read: ResourceRequest;
  send(): Promise<TransportResponse>;
}

export interface InterceptedWatch {
  readonly kind: string;
  readonly request: TransportRequest;
  readonly connection: Transport;
  deliver(line: unknown): void;
}

/** Stands between the operator and the server, and decides what becomes of each read, write and watch. */
export interface Interceptor {
  read(read: InterceptedRead): Promise<TransportResponse>;
  write(write: InterceptedWrite): Promise<TransportResponse>;
  watch(watch: InterceptedWatch): Promise<TransportResponse>;
}
