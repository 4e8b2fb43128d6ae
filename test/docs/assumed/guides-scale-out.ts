export { AppModule } from '../../../apps/webpage/src/app.module.js';
