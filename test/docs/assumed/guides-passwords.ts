export { Database } from '../../../apps/database/src/database/database.js';
