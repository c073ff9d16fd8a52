// What the simulated driver keeps, and the checks that open each of its calls.
#pragma once

#include <cuda.h>

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace sim {

// The work of a stream. It runs only when something waits for it.
struct Queue {
  std::deque<std::function<void()>> pending;
  uint64_t done = 0;
};

// A place in a queue: the point at which `count` of its items are done.
struct Mark {
  std::shared_ptr<Queue> queue;
  uint64_t count = 0;
};

// What tests can change. sim.go says what each means.
struct Settings {
  int64_t devices = 2, major = 9, minor = 0, driver = 12090, memory = int64_t(80) << 30;
  int64_t busy = 0, stolen = 0, failCall = 0, failLaunch = 0;
};

// What tests can read.
struct Counters {
  int64_t calls = 0, launches = 0, pitchedCopies = 0, allocations = 0, moduleLoads = 0, opened = 0;
};

}  // namespace sim

struct CUstream_st {
  std::shared_ptr<sim::Queue> queue = std::make_shared<sim::Queue>();
};

struct CUevent_st {
  bool timed;
  sim::Mark mark;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

// The real driver may read an image at any time while its module is loaded.
struct CUmod_st {
  const char* image;
};

// A device's primary context.
struct CUctx_st {
  int retained = 0;
  // After a kernel fails, every call in the context fails, until the context is destroyed.
  CUresult sticky = CUDA_SUCCESS;
  std::map<CUdeviceptr, size_t> memory;
  // Pinned ranges, and which of them the driver allocated.
  std::map<uintptr_t, size_t> pinned;
  std::set<void*> hostAllocations;
  std::set<CUstream> streams;
  std::set<CUevent> events;
  std::set<CUmodule> modules;
  // The kernel number of each function handed out.
  std::deque<size_t> functions;

  // Modules are left out: they stay for as long as their context.
  size_t objects() const { return memory.size() + pinned.size() + streams.size() + events.size(); }
};

namespace sim {

constexpr int kMostDevices = 4;
constexpr unsigned kMostPitch = INT32_MAX, kMostBlocks = INT32_MAX, kMostSharedBytes = 48 << 10;

extern std::mutex lock;
extern Settings settings;
extern Counters counters;
extern CUctx_st contexts[kMostDevices];
// Objects that were still there when their healthy context was destroyed.
extern int64_t abandoned;

// The calling thread's context, or null.
CUcontext current();
// Whether threads and blocks run last to first, and uploads as early as they may.
bool reverseOrder();
// Prints why a call is refused, and returns the code.
CUresult refuse(CUresult code, const std::string& why);
// Counts a call, and returns whether a test asked for it to fail.
bool injected();

// Runs a queue up to a mark.
void reach(const Mark& mark);
// Queues work, which is dropped if the context has failed by its turn.
void enqueue(CUcontext context, CUstream stream, std::function<void()> work);
void freeAllMemory(CUcontext context);

// Whether bytes at an address lie inside one of the ranges.
template <class Address>
bool inside(const std::map<Address, size_t>& ranges, Address at, size_t bytes) {
  auto after = ranges.upper_bound(at);
  if (after == ranges.begin()) return false;
  --after;
  return at + bytes <= after->first + after->second;
}

}  // namespace sim

// Opens a call that needs no context.
#define ENTER()                                      \
  const std::lock_guard<std::mutex> held(sim::lock); \
  if (sim::injected()) return CUDA_ERROR_UNKNOWN

// Opens a call that frees something in the current context, and names that ctx. No test can make it fail.
#define ENTER_TO_FREE()                                                                                \
  const std::lock_guard<std::mutex> held(sim::lock);                                                   \
  const CUcontext ctx = sim::current();                                                                \
  if (!ctx || !ctx->retained) return sim::refuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current"); \
  if (ctx->sticky) return ctx->sticky

// Opens any other call in the current context.
#define ENTER_CONTEXT() \
  ENTER_TO_FREE();      \
  if (sim::injected()) return CUDA_ERROR_UNKNOWN

#define REQUIRE(condition, code) \
  if (!(condition)) return sim::refuse(code, std::string(__func__) + " needs " #condition)
