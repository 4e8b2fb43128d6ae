import { expect, it } from '@jest/globals';
import { Inject, Module, type DynamicModule } from 'kubewright';
import { Test } from 'kubewright/testing';

@Module({})
class DnsModule {
  static forRoot(zone: string): DynamicModule {
    return { module: DnsModule, providers: [{ provide: 'zone', useValue: zone }], exports: ['zone'] };
  }
}

@Module({ providers: [{ provide: 'zone', useValue: 'fake' }], exports: ['zone'] })
class FakeDnsModule {}

const production = DnsModule.forRoot('production');

@Module({ imports: [production], exports: [DnsModule] })
class SharedModule {}

class Site {
  @Inject('zone') readonly zone!: string;
}

@Module({ imports: [SharedModule], providers: [Site] })
class AppModule {}

@Module({ imports: [production], exports: [DnsModule] })
class WrappingModule {}

const builder = () => Test.createTestingModule({ imports: [AppModule] });

it.each([
  ['a class, with its dynamic modules, wherever it is imported or passed on', DnsModule, FakeDnsModule, 'fake'],
  ['one dynamic module', production, FakeDnsModule, 'fake'],
  ['a module with another configuration of itself', DnsModule, DnsModule.forRoot('test'), 'test'],
  ['a module with one that imports it', DnsModule, WrappingModule, 'production'],
])('overrideModule replaces %s', async (_, original, replacement, zone) => {
  const module = await builder().overrideModule(original).useModule(replacement).compile();
  expect(module.get(Site).zone).toBe(zone);
});

it('refuses to override a module that nothing imports, such as a second call of forRoot', async () => {
  const compiled = builder().overrideModule(DnsModule.forRoot('production')).useModule(FakeDnsModule).compile();
  await expect(compiled).rejects.toThrow('The module DnsModule is overridden, but no module imports it.');
});

it('refuses a replacement that is no module', async () => {
  const compiled = builder().overrideModule(DnsModule).useModule(Site).compile();
  await expect(compiled).rejects.toThrow(
    'The replacement of `imports[0]` of SharedModule is Site, which has no @Module',
  );
});
