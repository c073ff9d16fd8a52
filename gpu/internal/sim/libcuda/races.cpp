// Two accesses to a word race if different threads make them, one is a write, and nothing orders them. A
// barrier of the block orders any two threads, and one of a warp orders its lanes.
#include "races.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "simt.h"

namespace {

constexpr unsigned kWarp = 32, kMostThreads = 1024;

// When an access was made: after so many barriers of the block, and so many of its warp.
struct Moment {
  unsigned barriers = 0, warp = 0, warpBarriers = 0;
};

// The accesses of one kind to a word since the block's last barrier. Warps run one after another between
// barriers, so only the latest warp's lanes can matter.
struct Accesses {
  Moment latest;
  uint32_t warps = 0, lanes = 0;

  // Whether another thread made one that nothing orders before now.
  bool raceWith(const Moment& now, uint32_t lane) const {
    if (latest.barriers != now.barriers) return false;
    return (warps & ~(1u << now.warp)) || (latest.warpBarriers == now.warpBarriers && (lanes & ~lane));
  }

  void add(const Moment& now, uint32_t lane) {
    if (latest.barriers != now.barriers) warps = lanes = 0;
    if (latest.warp != now.warp || latest.warpBarriers != now.warpBarriers) lanes = 0;
    latest = now;
    warps |= 1u << now.warp;
    lanes |= lane;
  }
};

struct Word {
  Accesses reads, writes;
};

bool instrumented;
uintptr_t start, end;
unsigned barriers, warpBarriers[kMostThreads];
// These are never destroyed, since another thread may launch while the process exits.
auto& words = *new std::vector<Word>;
auto& firstRace = *new std::string;

void touch(const void* address, size_t bytes, bool writes) {
  const auto at = reinterpret_cast<uintptr_t>(address);
  if (at < start || at >= end) return;
  const Moment now{barriers, threadIdx.x / kWarp, warpBarriers[threadIdx.x]};
  const uint32_t lane = 1u << threadIdx.x % kWarp;
  for (size_t k = (at - start) / sizeof(float); k * sizeof(float) < std::min(at + bytes, end) - start; k++) {
    Word& word = words[k];
    const bool races = word.writes.raceWith(now, lane) || (writes && word.reads.raceWith(now, lane));
    if (races && firstRace.empty()) {
      firstRace = "a race in shared memory: thread " + std::to_string(threadIdx.x) +
                  (writes ? " writes" : " reads") + " word " + std::to_string(k) +
                  ", with no barrier since another thread's access";
    }
    (writes ? word.writes : word.reads).add(now, lane);
  }
}

}  // namespace

void sim::races::beginBlock(const float* shared, size_t bytes) {
  if (!instrumented) return;
  start = reinterpret_cast<uintptr_t>(shared);
  end = start + bytes;
  words.assign((bytes + sizeof(float) - 1) / sizeof(float), Word{});
  barriers = 0;
  std::fill_n(warpBarriers, kMostThreads, 0);
}

void sim::races::passBarrier() { barriers++; }

void sim::races::passWarpBarrier() { warpBarriers[threadIdx.x]++; }

std::string sim::races::endBlock() {
  start = end = 0;
  return std::exchange(firstRace, "");
}

bool sim::races::watching() { return instrumented; }

// The calls that -fsanitize=thread puts in the kernels. They stand in for the sanitizer's own library.
#define REPORT(bytes)                                                      \
  void __tsan_read##bytes(void* address) { touch(address, bytes, false); } \
  void __tsan_write##bytes(void* address) { touch(address, bytes, true); }

extern "C" {
REPORT(1)
REPORT(2)
REPORT(4)
REPORT(8)
REPORT(16)
void __tsan_read_range(void* address, size_t bytes) { touch(address, bytes, false); }
void __tsan_write_range(void* address, size_t bytes) { touch(address, bytes, true); }
void __tsan_vptr_update(void*, void*) {}
void __tsan_init() { instrumented = true; }
}
