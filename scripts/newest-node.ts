// Prints the folder that holds the newest Node.js, after installing it from conda-forge if need be.
import { provideNode } from '../test/support/programs/conda-node.js';

/** Raise it together with the matrix in .github/workflows/ci.yml. */
const VERSION = 26;

console.log(await provideNode(VERSION, { env: process.env, onProgress: console.error }));
