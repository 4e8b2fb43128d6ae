import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { parseAllDocuments, visit } from 'yaml';
import { SetupError } from '../../../base/errors.js';
import { pastingFault } from '../../../base/pasted-yaml.js';

/** Like kubectl, it reads the first document, as YAML 1.1, and lets the last of two equal keys win. */
export function parseKubeconfig(file: string, bytes: Uint8Array): unknown {
  const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8').decode(bytes);
  const documents = parseAllDocuments(text, { version: '1.1', uniqueKeys: false, logLevel: 'silent' });
  const pasted = pastingFault(text, documents, visit);
  if (pasted) throw new SetupError(`The kubeconfig ${file} cannot be used: at line ${pasted.line}, ${pasted.fault}`);

  const [document] = documents;
  const broken = (fault: string): SetupError =>
    new SetupError(`The kubeconfig ${file} is not valid YAML: ${fault}. Correct it, or download it again, as UTF-8.`);
  // The parser's own messages quote the text around a fault, which may be a key or a token.
  const [error] = document?.errors ?? [];
  if (error) {
    const [position] = error.linePos ?? [];
    throw broken(`${error.code.toLowerCase().replaceAll('_', ' ')} at line ${position?.line}, column ${position?.col}`);
  }
  try {
    return document?.toJS();
  } catch {
    throw broken('an alias (*name) cannot be resolved');
  }
}
