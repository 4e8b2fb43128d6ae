import { toDocuments } from '../generate/yaml.js';
import type { PackageManifest } from '../own-package.js';
import type { Files } from './folder.js';
import { IMAGE_NODE } from './image-node.js';
import type { ProjectNames } from './names.js';
import type { Origin } from './origin.js';

const TOOLS = ['@types/node', 'tsx', 'typescript'];

const TSCONFIG = `{
  "compilerOptions": {
    "module": "nodenext",
    "target": "es2022",
    "types": ["node"],
    "strict": true,
    "isolatedModules": true,
    "experimentalDecorators": true,
    "skipLibCheck": true,
    "noEmit": true
  },
  "include": ["src", "test"]
}
`;

/**
 * Every file but the code. `own` is kubewright's manifest, so the project gets the tools that kubewright is tested
 * with.
 */
export function projectFiles(names: ProjectNames, origin: Origin, own: PackageManifest): Files {
  const { group, kind } = names;
  const sample = { apiVersion: `${group}/v1`, kind, metadata: { name: 'sample' }, spec: { name: 'world' } };
  return {
    'package.json': `${JSON.stringify(manifestOf(names, origin, own), null, 2)}\n`,
    'tsconfig.json': TSCONFIG,
    'sample.yaml': toDocuments([sample]),
    Dockerfile: dockerfileOf(origin),
    '.dockerignore': '.git\n.env*\ndist\nnode_modules\ntest\n',
    '.gitignore': '.env*\ndist/\nnode_modules/\n',
    'README.md': readmeOf(names, origin),
  };
}

function manifestOf({ project }: ProjectNames, origin: Origin, own: PackageManifest): object {
  return {
    name: project,
    version: '0.1.0',
    private: true,
    type: 'module',
    engines: { node: own.engines.node },
    scripts: {
      build: 'tsc && kubewright build src/main.ts --out dist/main.mjs',
      // npm hands a SIGTERM to the shell, which would not pass it on.
      dev: 'exec kubewright dev src/app.module.ts',
      test: 'tsc && node --import tsx --test test/*.test.ts',
    },
    dependencies: { kubewright: origin.spec, zod: own.devDependencies.zod },
    devDependencies: Object.fromEntries(TOOLS.map((name) => [name, own.devDependencies[name]])),
  };
}

function dockerfileOf({ from }: Origin): string {
  const image = `node:${IMAGE_NODE.major}`;
  const builder =
    from === 'git' ? `# The full image has git, which npm needs for kubewright.\nFROM ${image}` : `FROM ${image}-slim`;
  const command = ['node', ...IMAGE_NODE.flags, 'main.mjs'].map((word) => `"${word}"`).join(', ');
  return `${builder} AS build
WORKDIR /app
COPY package.json package-lock.json ./
${from === 'vendor' ? 'COPY vendor vendor\n' : ''}RUN npm ci
COPY tsconfig.json ./
COPY src src
RUN npm run build

FROM ${image}-slim
ENV NODE_ENV=production
WORKDIR /app
COPY --from=build /app/dist/main.mjs /app/dist/main.mjs.map ./
# A number, because the kubelet cannot tell that a named user is not root. Any other uid works too.
USER 1000:1000
EXPOSE 8080
# The heap may grow to that percentage of the container's memory limit.
CMD [${command}]
`;
}

function readmeOf({ project, kind, crd, stem }: ProjectNames, origin: Origin): string {
  const image = `registry.example.com/${project}:0.1.0`;
  const vendored =
    origin.from === 'vendor'
      ? `\nKubewright is installed from \`${origin.path}\`, so commit that file. To upgrade, put a newer tarball beside it and run \`npm install ./vendor/NAME.tgz\`.\n`
      : '';
  return `# ${project}

A Kubernetes operator for the kind \`${kind}\`, built with Kubewright.

\`\`\`sh
npm install
npm test      # types and tests; needs no cluster
npm run dev   # runs on a throwaway control plane, and restarts when you save
\`\`\`

In another terminal, paste the \`export\` lines that \`npm run dev\` prints. Then:

\`\`\`sh
kubectl apply -f sample.yaml
kubectl get ${crd}
\`\`\`

The schema is in \`src/${stem}.resource.ts\`, what should exist in \`src/settings.dependent.ts\`, and the status in \`src/${stem}.controller.ts\`.
${vendored}
## Deploy

Put your own registry in the image's name. kubectl uses its current context.

\`\`\`sh
docker build -t ${image} .
docker push ${image}
kubectl create namespace operators
npx kubewright generate deploy src/app.module.ts --name ${project} -n operators \\
  --image ${image} | kubectl apply --server-side -f -
\`\`\`
`;
}
