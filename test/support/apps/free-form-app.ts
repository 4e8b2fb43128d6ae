import { z } from 'zod';
import { Conversion, defineResource, type Converted, type Converter, type ResourceOf } from 'kubewright';

// A kind with a free-form value that has another name in each version.

const names = { group: 'limits.example.com', kind: 'Box' };
export const OldBox = defineResource({ ...names, version: 'v1', spec: z.object({ old: z.looseObject({}) }) });
export type OldBox = ResourceOf<typeof OldBox>;
export const Box = defineResource({ ...names, version: 'v2', spec: z.object({ free: z.looseObject({}) }) });
export type Box = ResourceOf<typeof Box>;

@Conversion({ from: OldBox, to: Box, storage: true })
export class BoxConverter implements Converter<OldBox, Box> {
  toHub({ spec }: OldBox): Converted<Box> {
    return { spec: { free: spec.old } };
  }

  fromHub({ spec }: Box): Converted<OldBox> {
    return { spec: { old: spec.free } };
  }
}

// All of these give JSON text, since JSON.stringify can neither go so deep nor write large integers.

export const deepLists = (levels: number): string => '['.repeat(levels) + ']'.repeat(levels);
export const deepMaps = (levels: number): string => `${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`;
export const listOf = (item: string, count: number): string => `[${`${item},`.repeat(count - 1)}${item}]`;

export function boxText(name: string, free: string, { version = 'v2', metadata = {} } = {}): string {
  const head = JSON.stringify({
    apiVersion: `${names.group}/${version}`,
    kind: 'Box',
    metadata: { name, ...metadata },
  });
  return `${head.slice(0, -1)},"spec":{"${version === 'v1' ? 'old' : 'free'}":${free}}}`;
}

export function admissionText(object: string | null, oldObject: string | null = null): string {
  const operation = oldObject ? (object ? 'UPDATE' : 'DELETE') : 'CREATE';
  const request = `{"uid":"u","operation":"${operation}","object":${object},"oldObject":${oldObject}}`;
  return `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","request":${request}}`;
}

export function conversionText(...objects: string[]): string {
  const request = `{"uid":"u","desiredAPIVersion":"${names.group}/v2","objects":[${objects.join()}]}`;
  return `{"apiVersion":"apiextensions.k8s.io/v1","kind":"ConversionReview","request":${request}}`;
}
