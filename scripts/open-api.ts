// Reads the built-in types from an API server's OpenAPI documents, for the scripts that generate source from them.

export interface Schema {
  $ref?: string;
  allOf?: Schema[];
  type?: string;
  format?: string;
  default?: unknown;
  enum?: string[];
  required?: string[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-map-type'?: string;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}
/** By id, such as `io.k8s.api.core.v1.PodSpec`. */
export type Schemas = ReadonlyMap<string, Schema>;
export interface Server {
  request(method: 'GET', path: string): Promise<{ status: number; body: unknown }>;
}

/** The types of the stable API versions, and the server's version, such as '1.34'. */
export async function readOpenApi(server: Server): Promise<{ schemas: Schemas; version: string }> {
  const get = async (path: string): Promise<unknown> => {
    const { status, body } = await server.request('GET', path);
    if (status !== 200) throw new Error(`The API server answered ${status} to GET ${path}, so nothing was generated.`);
    return body;
  };
  const { paths } = (await get('/openapi/v3')) as { paths: object };
  const stable = Object.keys(paths).filter((path) => /^(api|apis\/([^./]+|[^/]+\.k8s\.io))\/v\d+$/.test(path));
  const documents = await Promise.all(stable.sort().map((path) => get(`/openapi/v3/${path}`)));
  const schemas = (documents as { components: { schemas: Record<string, Schema> } }[])
    .flatMap(({ components }) => Object.entries(components.schemas))
    // A CRD in a k8s.io group is named after its group, where a built-in type is named after its Go package.
    .filter(([id]) => /^io\.k8s\.(api|apimachinery|apiextensions-apiserver|kube-aggregator)\./.test(id));
  const { major, minor } = (await get('/version')) as { major: string; minor: string };
  return { schemas: new Map(schemas), version: `${major}.${minor}` };
}

export function referenceOf(schema: Schema): string | undefined {
  return (schema.$ref ?? schema.allOf?.[0]?.$ref)?.replace('#/components/schemas/', '');
}
