// What the build takes for 'prettier'. `kubewright import` formats only TypeScript, which needs a tenth of the package.
import * as estree from 'prettier/plugins/estree';
import * as typescript from 'prettier/plugins/typescript';
import { format as formatWith } from 'prettier/standalone';

export const format = (code, options) => formatWith(code, { ...options, plugins: [typescript, estree] });
