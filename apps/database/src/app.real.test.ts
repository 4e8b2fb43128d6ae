import { afterAll, beforeAll, describe } from '@jest/globals';
import { startControlPlane, type ControlPlane } from 'kubewright/testing';
import { databaseSuite } from './on-any-server.js';

/** The others test the operator's own logic more than the server, and add half a minute. */
const extent = process.env.THOROUGH ? 'all' : 'main';
let controlPlane: ControlPlane;

beforeAll(async () => void (controlPlane = await startControlPlane({ nodes: true })), 300_000);
afterAll(() => controlPlane.stop());

describe('on a control plane, a Database', () => databaseSuite(extent, () => ({ controlPlane, settleTimeout: '20s' })));
