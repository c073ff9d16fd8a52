// Runs the threads of a block as fibers, in the order that is least kind to a missing barrier: a thread runs
// until it must wait for its warp, and a warp until it must wait for its block.
#include "simt.h"

#include <sys/mman.h>
#include <xmmintrin.h>

#include <cstdlib>

#include "races.h"

Index threadIdx, blockIdx;
sim::Planted sim::planted;

// Saves the callee-saved registers and the stack pointer in *from, and resumes the stack `to`.
// swapcontext would make a system call each time.
extern "C" void switchStack(void** from, void* to);
asm(R"(
  .pushsection .text
switchStack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  pop %rax
  jmp *%rax
  .popsection
)");

namespace {

constexpr unsigned kWarp = 32, kMostThreads = 1024;
constexpr size_t kStackBytes = 64 << 10, kPage = 4096;
constexpr unsigned kFlushDenormals = 0x8040;  // FTZ and DAZ in MXCSR, as -ftz=true on the card
constexpr int kAtBarrier = -1, kExited = -2;

struct Fiber {
  void* stackPointer;
  char* stack;
  // The source line of the warp-wide call that it waits in, or kAtBarrier or kExited.
  int site;
  // What it offers its warp. The two take turns, since it may reach the next call before others have read.
  float offered[2];
  int turn;
};

// The driver's lock lets one grid run at a time.
Fiber fibers[kMostThreads];
void* scheduler;
const sim::Kernel* running;
const uint64_t* runningArguments;
float* shared;
bool reversed, partialMask;

// Hands over to the next lane, or after the last to the scheduler.
void wait(int site) {
  Fiber& self = fibers[threadIdx.x];
  self.site = site;
  if (threadIdx.x % kWarp == (reversed ? 0 : kWarp - 1)) return switchStack(&self.stackPointer, scheduler);
  threadIdx.x += reversed ? -1 : 1;
  switchStack(&self.stackPointer, fibers[threadIdx.x].stackPointer);
}

// Returns the turn under which every lane's value can be read.
int offer(unsigned mask, float v, int site) {
  partialMask |= mask != ~0u;
  Fiber& self = fibers[threadIdx.x];
  const int turn = self.turn ^= 1;
  self.offered[turn] = v;
  wait(site);
  return turn;
}

void threadMain() {
  running->run(runningArguments);
  wait(kExited);
}

void prepare(unsigned thread) {
  Fiber& f = fibers[thread];
  if (!f.stack) {
    f.stack = static_cast<char*>(
        mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    if (f.stack == MAP_FAILED || mprotect(f.stack, kPage, PROT_NONE) != 0) abort();
  }
  // The stacks start at different offsets, or they would all compete for the same cache sets.
  void** top = reinterpret_cast<void**>(f.stack + kStackBytes - thread % kWarp * 128);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void*>(threadMain);
  f.stackPointer = top - 8;
  f.site = 0;
  f.turn = 0;
}

// Runs a warp to its next barrier or its end, and returns whether its lanes stayed together.
bool runWarp(unsigned first) {
  do {
    threadIdx.x = reversed ? first + kWarp - 1 : first;
    switchStack(&scheduler, fibers[threadIdx.x].stackPointer);
    for (unsigned lane = 1; lane < kWarp; lane++) {
      if (fibers[first + lane].site != fibers[first].site) return false;
    }
  } while (fibers[first].site > 0);
  return true;
}

std::string runBlock(unsigned threads) {
  for (unsigned t = 0; t < threads; t++) prepare(t);
  for (;;) {
    unsigned exited = 0;
    for (unsigned t = 0; t < threads; t += kWarp) {
      const unsigned first = reversed ? threads - kWarp - t : t;
      if (!runWarp(first)) return "the lanes of a warp wait in different places";
      if (fibers[first].site == kExited) exited += kWarp;
    }
    if (partialMask) return "a mask names part of a warp, which is not modelled";
    if (exited == threads) return "";
    if (exited > 0) return "a warp ended while others wait at a barrier";
    sim::races::passBarrier();
  }
}

}  // namespace

void __syncthreads() { wait(kAtBarrier); }

void __syncwarp(unsigned mask, int site) {
  offer(mask, 0, site);
  if (!sim::planted.noWarpBarriers) sim::races::passWarpBarrier();
}

float __shfl_xor_sync(unsigned mask, float v, int apart, int site) {
  const int turn = offer(mask, v, site);
  return fibers[threadIdx.x ^ (apart % kWarp)].offered[turn];
}

float __shfl_sync(unsigned mask, float v, int lane, int width, int site) {
  const int turn = offer(mask, v, site);
  return fibers[threadIdx.x / width * width + lane % width].offered[turn];
}

bool __any_sync(unsigned mask, bool vote, int site) {
  const int turn = offer(mask, vote, site);
  for (unsigned lane = 0; lane < kWarp; lane++) {
    if (fibers[threadIdx.x / kWarp * kWarp + lane].offered[turn] != 0) return true;
  }
  return false;
}

float* sharedMemory() { return shared; }

std::vector<sim::Kernel>& sim::kernels() {
  static auto* all = new std::vector<Kernel>;
  return *all;
}

std::string sim::runGrid(const Kernel& kernel, unsigned blocks, size_t sharedBytes, const uint64_t* arguments,
                         bool reverse) {
  running = &kernel;
  runningArguments = arguments;
  reversed = reverse;
  partialMask = false;
  // It has its exact size, so that AddressSanitizer sees an overrun.
  shared = static_cast<float*>(malloc(sharedBytes));
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | kFlushDenormals);
  std::string fault;
  for (unsigned b = 0; b < blocks && fault.empty(); b++) {
    blockIdx.x = reverse ? blocks - 1 - b : b;
    memset(shared, 0xff, sharedBytes);  // NaN
    races::beginBlock(shared, sharedBytes);
    fault = runBlock(kernel.threads);
    fault += races::endBlock();
  }
  _mm_setcsr(mode);
  free(shared);
  return fault;
}
