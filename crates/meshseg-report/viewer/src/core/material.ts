// How everything in the 3D view is lit.

import { DoubleSide, ShaderMaterial, type ShaderMaterialParameters } from "three";

// A mesh has a colour at each corner, and an instanced one has one for each instance.
const vertexShader = `
  attribute vec3 paint;
  varying vec3 facing, colour;
  void main() {
    #ifdef USE_INSTANCING_COLOR
      mat3 axes = mat3(instanceMatrix);
      vec3 squares = vec3(dot(axes[0], axes[0]), dot(axes[1], axes[1]), dot(axes[2], axes[2]));
      facing = normalMatrix * normalize(axes * (normal / squares));
      colour = instanceColor;
      gl_Position = projectionMatrix * modelViewMatrix * instanceMatrix * vec4(position, 1.0);
    #else
      facing = normalMatrix * normal;
      colour = paint;
      gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
    #endif
  }`;

// The lights move with the camera, and light whichever side is seen. parts.png is lit alike.
const fragmentShader = `
  uniform float opacity;
  varying vec3 facing, colour;
  void main() {
    vec3 n = normalize(gl_FrontFacing ? facing : -facing);
    vec3 key = vec3(-0.42, 0.57, 0.706);
    float light = 0.36 + 0.08 * n.y + 0.24 * max(n.z, 0.0) + 0.5 * max(dot(n, key), 0.0);
    float sheen = 0.07 * pow(max(dot(n, normalize(key + vec3(0, 0, 1))), 0.0), 28.0);
    gl_FragColor = vec4(colour * light + sheen, opacity);
  }`;

/** What is drawn over the surface, in order. Each has to be `transparent` to keep its place. */
export const LAYERS = { ghost: 1, chosenRegion: 2, borders: 3, skeleton: 4, chosenBone: 5 };

export const litMaterial = (options: ShaderMaterialParameters, opacity = 1): ShaderMaterial =>
  new ShaderMaterial({
    vertexShader,
    fragmentShader,
    uniforms: { opacity: { value: opacity } },
    side: DoubleSide,
    ...options,
  });
