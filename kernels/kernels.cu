// Every kernel, in one unit: nvcc makes the fatbin from it, and the simulated driver includes it.
#include "arbiter.cuh"
#include "ceilings.cuh"
#include "probes.cuh"
#include "state.cuh"
#include "step.cuh"
#include "targets.cuh"
#include "variants.cuh"
