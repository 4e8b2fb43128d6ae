// The entry point `kubewright/schemas`. Nothing else imports this folder, so only its users pay for it.

export * from './objects.generated.js';
export { IntOrString, Quantity } from './scalars.js';
