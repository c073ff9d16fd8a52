// Devices, their primary contexts, and the names of errors.
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "state.h"

namespace sim {

std::mutex lock;
Settings settings;
Counters counters;
CUctx_st contexts[kMostDevices];
int64_t abandoned;

static thread_local CUcontext stack[8];
static thread_local int depth;

CUcontext current() { return depth > 0 ? stack[depth - 1] : nullptr; }

bool reverseOrder() {
  static const char* order = getenv("RFFBANK_SIM_ORDER");
  return order && strcmp(order, "reverse") == 0;
}

CUresult refuse(CUresult code, const std::string& why) {
  fprintf(stderr, "simulated driver: %s\n", why.c_str());
  return code;
}

bool injected() { return ++counters.calls == settings.failCall; }

static void destroy(CUcontext ctx) {
  if (!ctx->sticky) abandoned += ctx->objects();
  freeAllMemory(ctx);
  for (CUstream stream : ctx->streams) delete stream;
  for (CUevent event : ctx->events) delete event;
  for (CUmodule module : ctx->modules) delete module;
  *ctx = CUctx_st{};
}

}  // namespace sim

using sim::settings;

#define REQUIRE_DEVICE(device) REQUIRE(device >= 0 && device < settings.devices, CUDA_ERROR_INVALID_DEVICE)

CUresult cuInit(unsigned flags) {
  const std::lock_guard<std::mutex> held(sim::lock);
  REQUIRE(flags == 0, CUDA_ERROR_INVALID_VALUE);
  if (const char* devices = getenv("RFFBANK_SIM_DEVICES")) settings.devices = atoi(devices);
  REQUIRE(settings.devices <= sim::kMostDevices, CUDA_ERROR_INVALID_VALUE);
  return settings.devices > 0 ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int* version) {
  const std::lock_guard<std::mutex> held(sim::lock);
  *version = settings.driver;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult code, const char** name) {
#define NAME(error) \
  case error:       \
    *name = #error; \
    return CUDA_SUCCESS
  switch (code) {
    NAME(CUDA_ERROR_INVALID_VALUE);
    NAME(CUDA_ERROR_OUT_OF_MEMORY);
    NAME(CUDA_ERROR_DEVICE_UNAVAILABLE);
    NAME(CUDA_ERROR_NO_DEVICE);
    NAME(CUDA_ERROR_LAUNCH_FAILED);
    NAME(CUDA_ERROR_UNKNOWN);
    default:
      *name = nullptr;
      return CUDA_ERROR_INVALID_VALUE;
  }
}

CUresult cuGetErrorString(CUresult, const char** text) {
  *text = "simulated";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  ENTER();
  *count = settings.devices;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  ENTER();
  REQUIRE_DEVICE(ordinal);
  *device = ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  ENTER();
  REQUIRE_DEVICE(device);
  snprintf(name, length, "simulated GPU %d", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  ENTER();
  REQUIRE_DEVICE(device);
  *bytes = settings.memory;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  ENTER();
  REQUIRE_DEVICE(device);
  switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
      *value = settings.major;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
      *value = settings.minor;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_PITCH:
      *value = sim::kMostPitch;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X:
      *value = sim::kMostBlocks;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
      *value = sim::kMostSharedBytes;
      return CUDA_SUCCESS;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
      *value = 2 + device;  // unequal, so that a bank's shares are too
      return CUDA_SUCCESS;
    default:
      return sim::refuse(CUDA_ERROR_INVALID_VALUE,
                         "attribute " + std::to_string(attribute) + " is not modelled");
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  ENTER();
  REQUIRE_DEVICE(device);
  if (settings.busy >> device & 1) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  *context = &sim::contexts[device];
  (*context)->retained++;
  sim::counters.opened |= 1 << device;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  const std::lock_guard<std::mutex> held(sim::lock);
  REQUIRE(device >= 0 && device < sim::kMostDevices, CUDA_ERROR_INVALID_DEVICE);
  const CUcontext ctx = &sim::contexts[device];
  REQUIRE(ctx->retained > 0, CUDA_ERROR_INVALID_CONTEXT);
  if (--ctx->retained == 0) sim::destroy(ctx);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context) {
  const std::lock_guard<std::mutex> held(sim::lock);
  REQUIRE(context && context->retained && sim::depth < int(std::size(sim::stack)),
          CUDA_ERROR_INVALID_CONTEXT);
  sim::stack[sim::depth++] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  REQUIRE(sim::depth > 0, CUDA_ERROR_INVALID_CONTEXT);
  *context = sim::stack[--sim::depth];
  return CUDA_SUCCESS;
}
