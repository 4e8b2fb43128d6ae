export { Addon } from '../../../apps/addons/src/addon.js';
export { AppModule } from '../../../apps/addons/src/app.module.js';
