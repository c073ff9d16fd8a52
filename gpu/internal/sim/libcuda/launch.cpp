// Modules and launches. The fatbin is only checked for being whole: the code that runs is kernels.cpp.
#include "simt.h"
#include "state.h"

namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version, headerBytes;
  uint64_t bodyBytes;
};

struct FatbinEntry {
  uint16_t kind, version;
  uint32_t headerBytes;
  uint64_t bodyBytes;
};

bool wholeFatbin(const char* image) {
  FatbinHeader header;
  memcpy(&header, image, sizeof header);
  if (header.magic != 0xba55ed50) return false;
  uint64_t at = 0;
  while (at < header.bodyBytes) {
    FatbinEntry entry;
    memcpy(&entry, image + header.headerBytes + at, sizeof entry);
    if (entry.headerBytes == 0) return false;
    at += entry.headerBytes + entry.bodyBytes;
  }
  return at > 0 && at == header.bodyBytes;
}

// The kernel behind a function, or null if the function is not of this context.
const sim::Kernel* find(CUcontext ctx, CUfunction function) {
  for (const size_t& number : ctx->functions) {
    if (&number == reinterpret_cast<const size_t*>(function)) return &sim::kernels()[number];
  }
  return nullptr;
}

}  // namespace

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  ENTER_CONTEXT();
  REQUIRE(wholeFatbin(static_cast<const char*>(image)), CUDA_ERROR_INVALID_IMAGE);
  sim::counters.moduleLoads++;
  ctx->modules.insert(*module = new CUmod_st{static_cast<const char*>(image)});
  return CUDA_SUCCESS;
}

// A function belongs to its context, so that a launch in another is refused.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  ENTER_CONTEXT();
  REQUIRE(ctx->modules.count(module), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(wholeFatbin(module->image), CUDA_ERROR_INVALID_IMAGE);
  for (size_t k = 0; k < sim::kernels().size(); k++) {
    if (sim::kernels()[k].name == name) {
      *function = reinterpret_cast<CUfunction>(&ctx->functions.emplace_back(k));
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  ENTER_CONTEXT();
  REQUIRE(find(ctx, function), CUDA_ERROR_INVALID_HANDLE);
  *blocks = unsigned(threads) == find(ctx, function)->threads && sharedBytes <= sim::kMostSharedBytes ? 2 : 0;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned gridY, unsigned gridZ,
                        unsigned threads, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                        CUstream stream, void** parameters, void** extra) {
  ENTER_CONTEXT();
  REQUIRE(find(ctx, function) && ctx->streams.count(stream), CUDA_ERROR_INVALID_HANDLE);
  const sim::Kernel& kernel = *find(ctx, function);
  REQUIRE(gridY == 1 && gridZ == 1 && blockY == 1 && blockZ == 1 && !extra, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(blocks > 0 && blocks <= sim::kMostBlocks && threads == kernel.threads, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(sharedBytes <= sim::kMostSharedBytes, CUDA_ERROR_INVALID_VALUE);
  std::vector<uint64_t> arguments(kernel.pointers.size());
  for (size_t k = 0; k < arguments.size(); k++) {
    memcpy(&arguments[k], parameters[k], sizeof arguments[k]);
    const CUdeviceptr pointer = kernel.pointers[k] ? arguments[k] : 0;
    REQUIRE(!pointer || sim::inside(ctx->memory, pointer, 1), CUDA_ERROR_INVALID_VALUE);
  }
  const bool doomed = ++sim::counters.launches == sim::settings.failLaunch;
  sim::enqueue(ctx, stream, [=, &kernel] {
    // A kernel that fails has done some of its work.
    const unsigned run = doomed ? blocks / 2 : blocks;
    const std::string fault = sim::runGrid(kernel, run, sharedBytes, arguments.data(), sim::reverseOrder());
    if (!fault.empty()) sim::refuse(CUDA_ERROR_LAUNCH_FAILED, kernel.name + ": " + fault);
    if (doomed || !fault.empty()) ctx->sticky = CUDA_ERROR_LAUNCH_FAILED;
  });
  return CUDA_SUCCESS;
}
