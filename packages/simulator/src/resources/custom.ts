import { isTerminating, schemaFacts, type JsonObject } from '../../../core/src/internal.js';
import type { CustomResourceDefinition } from '../../../core/src/kinds/index.js';
import { schemaValidator } from '../rules/custom-schema.js';
import type { Convert, Resource } from './resource.js';

/** What a CRD defines: one resource for each version. */
export function resourcesOf(crd: CustomResourceDefinition, convert?: Convert): Resource[] {
  const { group, scope, versions, conversion } = crd.spec;
  const names = crd.status?.acceptedNames ?? crd.spec.names;
  const schemas = versions.map(({ schema }) => (schema?.openAPIV3Schema ?? {}) as JsonObject);
  const factsOfVersions = new Map(versions.map(({ name }, i) => [`${group}/${name}`, schemaFacts(schemas[i]!)]));
  return versions.map(
    ({ name, served, subresources, selectableFields, deprecated, deprecationWarning }, index): Resource => {
      const apiVersion = `${group}/${name}`;
      const facts = factsOfVersions.get(apiVersion)!;
      const scale = subresources?.scale;
      return {
        group,
        version: name,
        apiVersion,
        kind: names.kind,
        plural: names.plural,
        singular: names.singular ?? '',
        shortNames: names.shortNames,
        scope: scope as Resource['scope'],
        collection: crd.metadata.name,
        facts,
        served,
        stored: true,
        hasStatus: subresources?.status !== undefined,
        hasGeneration: true,
        scale: scale && {
          spec: scale.specReplicasPath.slice(1),
          status: scale.statusReplicasPath.slice(1),
          selector: scale.labelSelectorPath?.slice(1),
        },
        selectable: selectableFields?.map(({ jsonPath }) => jsonPath.slice(1)) ?? [],
        custom: {
          listKind: names.listKind ?? '',
          storageVersion: `${group}/${versions.find(({ storage }) => storage)?.name}`,
          factsOfVersions,
          convertsByWebhook: conversion?.strategy === 'Webhook',
          convert,
          warning: deprecated ? (deprecationWarning ?? `${apiVersion} ${names.kind} is deprecated`) : undefined,
          terminating: isTerminating(crd),
          openApi: schemas[index]!,
          validate: schemaValidator(schemas[index]!, facts),
        },
      };
    },
  );
}
