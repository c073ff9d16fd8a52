// Device memory, pinned host memory, and the copies between them.
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "state.h"

namespace {

constexpr size_t kPage = 4096;
// An allocation this large is not poisoned, so that it costs only the pages that a test touches.
constexpr size_t kSparse = size_t(1) << 30;

size_t wholePages(size_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }

bool mapped(size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return bytes >= kSparse;
#else
  return bytes > 0;
#endif
}

// New memory holds NaN. It has AddressSanitizer's guards, or else ends within 16 bytes of a page that faults.
void* allocate(size_t bytes) {
  char* p;
  if (mapped(bytes)) {
    const size_t span = wholePages(bytes);
    p = static_cast<char*>(
        mmap(nullptr, span + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (p == MAP_FAILED || mprotect(p + kPage, span, PROT_READ | PROT_WRITE) != 0) abort();
    p += kPage + (span - bytes) / 16 * 16;
  } else {
    p = static_cast<char*>(malloc(bytes));
  }
  if (bytes < kSparse) memset(p, 0xff, bytes);
  return p;
}

void release(uintptr_t at, size_t bytes) {
  if (!mapped(bytes)) return free(reinterpret_cast<void*>(at));
  munmap(reinterpret_cast<void*>(at / kPage * kPage - kPage), wholePages(bytes) + 2 * kPage);
}

void zero(uintptr_t at, size_t bytes) {
  if (bytes < kSparse) {
    memset(reinterpret_cast<void*>(at), 0, bytes);
    return;
  }
  const uintptr_t from = wholePages(at), to = (at + bytes) / kPage * kPage;
  zero(at, from - at);
  if (madvise(reinterpret_cast<void*>(from), to - from, MADV_DONTNEED) != 0) abort();
  zero(to, at + bytes - to);
}

size_t freeBytes(CUcontext ctx) {
  size_t used = 0;
  for (const auto& [at, bytes] : ctx->memory) used += bytes;
  return sim::settings.memory - used;
}

// The real driver takes pageable memory too, but then the copy is not asynchronous: a slip worth catching.
bool pinned(const void* host, size_t bytes) {
  for (const CUctx_st& ctx : sim::contexts) {
    if (sim::inside(ctx.pinned, uintptr_t(host), bytes)) return true;
  }
  return false;
}

bool overlapsPinned(uintptr_t at, size_t bytes) {
  for (const CUctx_st& ctx : sim::contexts) {
    for (const auto& [other, length] : ctx.pinned) {
      if (at < other + length && other < at + bytes) return true;
    }
  }
  return false;
}

CUresult copy(CUcontext ctx, CUstream stream, bool upload, CUdeviceptr device, size_t devicePitch,
              const void* host, size_t hostPitch, size_t width, size_t height) {
  REQUIRE(ctx->streams.count(stream), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(width > 0 && height > 0 && width <= devicePitch && width <= hostPitch, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(sim::inside(ctx->memory, device, (height - 1) * devicePitch + width), CUDA_ERROR_INVALID_VALUE);
  REQUIRE(pinned(host, (height - 1) * hostPitch + width), CUDA_ERROR_INVALID_VALUE);
  const bool idle = stream->queue->pending.empty();
  sim::enqueue(ctx, stream, [=] {
    for (size_t row = 0; row < height; row++) {
      void* d = reinterpret_cast<void*>(device + row * devicePitch);
      void* h = reinterpret_cast<void*>(uintptr_t(host) + row * hostPitch);
      upload ? memcpy(d, h, width) : memcpy(h, d, width);
    }
  });
  // An early upload spoils a buffer that a late kernel has yet to read, unless something orders the two.
  if (upload && idle && sim::reverseOrder()) sim::reach({stream->queue, stream->queue->done + 1});
  return CUDA_SUCCESS;
}

}  // namespace

void sim::freeAllMemory(CUcontext ctx) {
  for (const auto& [at, bytes] : ctx->memory) release(at, bytes);
  for (void* p : ctx->hostAllocations) release(uintptr_t(p), ctx->pinned[uintptr_t(p)]);
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  ENTER_CONTEXT();
  *free = freeBytes(ctx);
  *total = sim::settings.memory;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* at, size_t bytes) {
  ENTER_CONTEXT();
  REQUIRE(bytes > 0, CUDA_ERROR_INVALID_VALUE);
  if (bytes + sim::settings.stolen > freeBytes(ctx)) return CUDA_ERROR_OUT_OF_MEMORY;
  sim::counters.allocations++;
  *at = CUdeviceptr(allocate(bytes));
  ctx->memory[*at] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr at) {
  ENTER_TO_FREE();
  REQUIRE(ctx->memory.count(at), CUDA_ERROR_INVALID_VALUE);
  release(at, ctx->memory[at]);
  ctx->memory.erase(at);
  return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void** p, size_t bytes, unsigned flags) {
  ENTER_CONTEXT();
  REQUIRE(bytes > 0 && flags == CU_MEMHOSTALLOC_PORTABLE, CUDA_ERROR_INVALID_VALUE);
  sim::counters.allocations++;
  *p = allocate(bytes);
  ctx->pinned[uintptr_t(*p)] = bytes;
  ctx->hostAllocations.insert(*p);
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* p) {
  ENTER_TO_FREE();
  REQUIRE(ctx->hostAllocations.erase(p), CUDA_ERROR_INVALID_VALUE);
  release(uintptr_t(p), ctx->pinned[uintptr_t(p)]);
  ctx->pinned.erase(uintptr_t(p));
  return CUDA_SUCCESS;
}

CUresult cuMemHostRegister(void* p, size_t bytes, unsigned flags) {
  ENTER_CONTEXT();
  REQUIRE(bytes > 0 && flags == CU_MEMHOSTREGISTER_PORTABLE, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(uintptr_t(p) % kPage == 0 && bytes % kPage == 0, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(!overlapsPinned(uintptr_t(p), bytes), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  ctx->pinned[uintptr_t(p)] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void* p) {
  ENTER_TO_FREE();
  REQUIRE(!ctx->hostAllocations.count(p) && ctx->pinned.erase(uintptr_t(p)),
          CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr at, unsigned char value, size_t bytes, CUstream stream) {
  ENTER_CONTEXT();
  REQUIRE(ctx->streams.count(stream), CUDA_ERROR_INVALID_HANDLE);
  REQUIRE(sim::inside(ctx->memory, at, bytes), CUDA_ERROR_INVALID_VALUE);
  sim::enqueue(ctx, stream, [=] {
    value == 0 ? zero(at, bytes) : void(memset(reinterpret_cast<void*>(at), value, bytes));
  });
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  ENTER_CONTEXT();
  return copy(ctx, stream, true, to, bytes, from, bytes, bytes, 1);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  ENTER_CONTEXT();
  return copy(ctx, stream, false, from, bytes, to, bytes, bytes, 1);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* c, CUstream stream) {
  ENTER_CONTEXT();
  REQUIRE(c->srcPitch <= sim::kMostPitch && c->dstPitch <= sim::kMostPitch, CUDA_ERROR_INVALID_VALUE);
  REQUIRE(!c->srcXInBytes && !c->srcY && !c->dstXInBytes && !c->dstY, CUDA_ERROR_INVALID_VALUE);
  sim::counters.pitchedCopies++;
  if (c->srcMemoryType == CU_MEMORYTYPE_HOST && c->dstMemoryType == CU_MEMORYTYPE_DEVICE) {
    return copy(ctx, stream, true, c->dstDevice, c->dstPitch, c->srcHost, c->srcPitch, c->WidthInBytes,
                c->Height);
  }
  REQUIRE(c->srcMemoryType == CU_MEMORYTYPE_DEVICE && c->dstMemoryType == CU_MEMORYTYPE_HOST,
          CUDA_ERROR_INVALID_VALUE);
  return copy(ctx, stream, false, c->srcDevice, c->srcPitch, c->dstHost, c->dstPitch, c->WidthInBytes,
              c->Height);
}
