import { defineResource, type ResourceOf } from 'kubewright';
import { z } from 'zod';
import { DEFAULT_IMAGE } from '../database/database.js';

const backupSpec = z.object({
  database: z.string().min(1),
  claimName: z.string().min(1).describe('The PersistentVolumeClaim that takes the file.'),
  image: z.string().min(1).default(DEFAULT_IMAGE).describe('It must have valkey-cli.'),
});

export const Backup = defineResource({
  group: 'database.example.com',
  version: 'v1',
  kind: 'Backup',
  spec: backupSpec.meta({
    'x-kubernetes-validations': [{ rule: 'self == oldSelf', message: 'a Backup cannot be changed: create another' }],
  }),
  status: z.object({ phase: z.enum(['Pending', 'Running', 'Completed', 'Failed']), file: z.string() }),
  printerColumns: [{ name: 'Phase', jsonPath: '.status.phase' }],
});
export type Backup = ResourceOf<typeof Backup>;

export const ScheduledBackup = defineResource({
  group: 'database.example.com',
  version: 'v1',
  kind: 'ScheduledBackup',
  spec: z.object({
    schedule: z.string().min(1).describe("In cron's format, such as '0 3 * * *'."),
    timeZone: z.string().min(1).default('UTC'),
    backup: backupSpec,
    keep: z
      .int32()
      .min(1)
      .default(7)
      .describe('How many completed Backups stay, and how many failed. Their files all stay.'),
  }),
  status: z.object({ lastScheduleTime: z.iso.datetime(), nextScheduleTime: z.iso.datetime() }),
  printerColumns: [
    { name: 'Schedule', jsonPath: '.spec.schedule' },
    { name: 'Next', jsonPath: '.status.nextScheduleTime', type: 'string' },
  ],
});
export type ScheduledBackup = ResourceOf<typeof ScheduledBackup>;
