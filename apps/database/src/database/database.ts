import { defineResource, type ResourceOf } from 'kubewright';
import { z } from 'zod';

export const DEFAULT_IMAGE = 'valkey/valkey:8.1';
export const PORT = 6379;

export const Database = defineResource({
  group: 'database.example.com',
  version: 'v1',
  kind: 'Database',
  spec: z.object({
    image: z.string().min(1).default(DEFAULT_IMAGE),
    members: z.int32().min(3).max(9).default(3).describe('The primary and its replicas.'),
    storageGi: z.int32().min(1).default(1).describe("The size of each member's disk. It can only grow."),
    storageClassName: z.string().optional(),
    failoverSeconds: z.int32().min(1).default(30).describe('How long the primary may be not ready.'),
  }),
  status: z.object({
    phase: z.enum(['Creating', 'Running', 'PrimaryDown', 'FailingOver']),
    primary: z.string().describe('The member that takes writes. It is set once the first member has been ready.'),
    primaryDownSince: z.iso.datetime(),
    formerPrimaries: z.array(z.string()).describe('The uids of Pods that may still think they are the primary.'),
    readyMembers: z.int(),
  }),
  printerColumns: [
    { name: 'Phase', jsonPath: '.status.phase' },
    { name: 'Primary', jsonPath: '.status.primary' },
    { name: 'Members', jsonPath: '.status.readyMembers' },
  ],
});
export type Database = ResourceOf<typeof Database>;

export const DATABASE_LABEL = 'database.example.com/database';
export const MEMBER_LABEL = 'database.example.com/member';

export const passwordNameOf = (database: string): string => `${database}-password`;
export const rolesNameOf = (database: string): string => `${database}-roles`;
export const serviceNameOf = (database: string): string => `${database}-primary`;

/** The names of the members' Pods and claims. The primary comes last, and is never the one that scaling down removes. */
export function membersOf({ metadata, spec }: Database, primary: string): string[] {
  const names = Array.from({ length: spec.members }, (_, index) => `${metadata.name}-${index}`);
  return [...names.filter((name) => name !== primary).slice(0, spec.members - 1), primary];
}
