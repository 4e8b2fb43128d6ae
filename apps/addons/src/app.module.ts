import { Module } from 'kubewright';
import { AddonController } from './addon.controller.js';

@Module({ controllers: [AddonController] })
export class AppModule {}
