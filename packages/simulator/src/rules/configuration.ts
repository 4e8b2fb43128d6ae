import { field, sameJson } from '../../../core/src/internal.js';
import type { ConfigMap, Secret } from '../../../core/src/kinds/index.js';
import { forbiddenValue, invalidValue, requiredValue, type Cause } from '../refusal.js';
import { immutable, type KindRules } from './kind-rules.js';

const MOST_BYTES = 1024 * 1024;
const REQUIRED_KEYS: Readonly<Record<string, readonly string[]>> = {
  'kubernetes.io/tls': ['tls.crt', 'tls.key'],
  'kubernetes.io/dockerconfigjson': ['.dockerconfigjson'],
  'kubernetes.io/ssh-auth': ['ssh-privatekey'],
};

export const configMapRules: KindRules<ConfigMap> = {
  validate: (map, { old }) => [
    ...dataFaults('data', map.data, 'utf8'),
    ...dataFaults('binaryData', map.binaryData, 'base64'),
    ...frozenFaults(map, old),
  ],
};

export const secretRules: KindRules<Secret> = {
  validate: (secret, { old }) => [
    ...immutable(secret, old, 'type'),
    ...dataFaults('data', secret.data, 'base64'),
    ...frozenFaults(secret, old),
    ...((field(REQUIRED_KEYS, secret.type ?? '') ?? []) as string[])
      .filter((key) => field(secret.data, key) === undefined)
      .map((key) => requiredValue(`data[${key}]`)),
  ],
};

function dataFaults(path: string, data: Record<string, string> = {}, encoding: BufferEncoding): Cause[] {
  const causes = Object.keys(data)
    .filter((key) => !/^[-.\w]{1,253}$/.test(key) || key === '.' || key.startsWith('..'))
    .map((key) => invalidValue(`${path}[${key}]`, key, 'a key must consist of letters, digits, "-", "_" or "."'));
  if (Object.values(data).reduce((sum, text) => sum + Buffer.byteLength(text, encoding), 0) > MOST_BYTES) {
    const message = `Too long: may not be more than ${MOST_BYTES} bytes`;
    causes.push({ reason: 'FieldValueTooLong', field: path, message });
  }
  return causes;
}

function frozenFaults(object: object, old: { immutable?: boolean } | undefined): Cause[] {
  return ['immutable', 'data', 'binaryData']
    .filter((key) => old?.immutable && !sameJson(field(object, key), field(old, key)))
    .map((key) => forbiddenValue(key, 'field is immutable when `immutable` is set'));
}
