// The real kernel source, compiled for the host.
#include "simt.h"

#include "kernels.cu"
