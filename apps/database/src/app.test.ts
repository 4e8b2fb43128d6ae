import { describe } from '@jest/globals';
import { databaseSuite } from './on-any-server.js';

describe('in memory, a Database', () => databaseSuite('all', () => ({})));
