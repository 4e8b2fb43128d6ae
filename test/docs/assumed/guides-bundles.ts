export { Shop } from './kinds.js';
