import { Module } from 'kubewright';
import { BackupController } from './backup/backup.controller.js';
import { ScheduledBackupController } from './backup/scheduled-backup.controller.js';
import { DatabaseController } from './database/database.controller.js';
import { Replication } from './database/replication.js';

@Module({ controllers: [DatabaseController, BackupController, ScheduledBackupController], providers: [Replication] })
export class AppModule {}
