import type { KubeObject } from '../../../api/object.js';
import { field } from '../../../base/json.js';
import { digest } from '../decide/digest.js';
import { containerStatusesOf } from '../health/status-fields.js';
import { annotationOf, RESTARTING, withAnnotation } from '../ownership/marks.js';

// A Pod's image is changed in place, and the Pod stays Ready until the kubelet gets round to stopping the container.
// The image in its status cannot tell: a runtime may report another name for the same image. So the update itself
// notes which container was running, and with which image in the spec.

interface Container {
  readonly name: string;
  readonly image?: string;
  readonly restartPolicy?: string;
}

/** The names of the containers that still run from before their image was changed. */
export function containersToRestart(object: KubeObject): string[] {
  const entries = annotationOf(object, RESTARTING)?.split(',');
  if (!entries) return [];
  return containersOf(object).flatMap((container) =>
    pendingEntry(object, container, entries) ? [container.name] : [],
  );
}

/** The body of an update, with a note of each container that it, or an update before it, is to restart. */
export function withRestartMark(body: object, actual: KubeObject): object {
  const earlier = annotationOf(actual, RESTARTING)?.split(',') ?? [];
  const wanted = containersOf(body);
  const entries = containersOf(actual).flatMap((container) => {
    const changes = wanted.some(({ name, image }) => name === container.name && image && image !== container.image);
    const running = runningAs(actual, container);
    return pendingEntry(actual, container, earlier) ?? (changes && running ? running + imageOf(container) : []);
  });
  return entries.length > 0 ? withAnnotation(body, RESTARTING, entries.join(',')) : body;
}

/** With the image that it had, it needs no restart: the change was taken back, or admission undid it. */
function pendingEntry(pod: KubeObject, container: Container, entries: readonly string[]): string | undefined {
  const running = runningAs(pod, container);
  return running && entries.find((entry) => entry.startsWith(running) && entry !== running + imageOf(container));
}

function runningAs(pod: KubeObject, { name }: Container): string | undefined {
  const status = containerStatusesOf(pod).find((one) => one.name === name);
  return status && `${name}:${digest([status.containerID, status.restartCount, status.image]).slice(0, 16)}:`;
}

function imageOf({ image = '' }: Container): string {
  return digest(image).slice(0, 16);
}

/** Those that are restarted for a new image. An ordinary init container is not. */
function containersOf(object: object): Container[] {
  if (field(object, 'apiVersion') !== 'v1' || field(object, 'kind') !== 'Pod') return [];
  const { containers = [], initContainers = [] } = (field(object, 'spec') ?? {}) as Record<string, Container[]>;
  return [...initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always'), ...containers];
}
