/** The Node.js of a new project's image. The benchmark measures with the same version and flags. */
export const IMAGE_NODE = Object.freeze({
  major: 24,
  flags: Object.freeze([
    '--enable-source-maps',
    // Of the container's memory limit. Node.js would take half. The rest is for buffers, code and the young generation.
    '--max-old-space-size-percentage=75',
    // Node.js 24 lets the young generation grow larger than Node.js 20 did. This limit saves 20 to 30 MB of memory.
    '--max-semi-space-size=16',
  ]),
});
