import { NestFactory } from '@nestjs/core';
import { ServerModule } from './server.module.js';

const app = await NestFactory.create(ServerModule.forRoot({ installCrds: process.argv.includes('--install-crds') }));
app.enableShutdownHooks();
// The routes ask for no credentials, so by default only this machine can reach them.
await app.listen(process.env.LISTEN_PORT ?? 3000, process.env.LISTEN_HOST ?? '127.0.0.1');
