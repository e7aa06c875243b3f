/* Stands for an engine's own header. */
#ifndef ENGINE_H
#define ENGINE_H

typedef struct Vector3 {
    float x, y, z;
} Vector3;

#endif
