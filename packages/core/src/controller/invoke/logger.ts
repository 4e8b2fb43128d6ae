import type { Logger } from 'winston';
import { nameOf } from '../../base/objects.js';
import type { AnyHandlerState } from '../state/handler-state.js';
import type { State } from '../state/object-state.js';

/** Its lines name the object and, where they are given, the handler and the run. */
export function loggerFor(logger: Logger, state: State, handler?: AnyHandlerState, run?: string): Logger {
  const controller = handler?.handler.description.name;
  return logger.child({ ...(controller && { controller }), object: nameOf(state.object), ...(run && { run }) });
}
