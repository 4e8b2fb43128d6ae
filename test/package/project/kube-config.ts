// Prints the server's version, which it asks for through client-node.
import { VersionApi, type KubeConfig } from '@kubernetes/client-node';
import { Inject, Injectable, KUBE_CONFIG, Module, OperatorFactory } from 'kubewright';
import { AppModule } from './example.js';

@Injectable()
class Versions {
  constructor(@Inject(KUBE_CONFIG) readonly kubeConfig: KubeConfig) {}
}

@Module({ imports: [AppModule], providers: [Versions] })
class WithClientNode {}

const { kubeConfig } = (await OperatorFactory.create(WithClientNode)).get(Versions);
console.log((await kubeConfig.makeApiClient(VersionApi).getCode()).gitVersion);
