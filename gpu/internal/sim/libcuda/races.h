// Finds races in shared memory. Only the build that compiles the kernels with -fsanitize=thread reports their
// accesses, so in any other these calls find nothing.
#pragma once

#include <cstddef>
#include <string>

namespace sim::races {

// A block begins, with so much shared memory.
void beginBlock(const float* shared, size_t bytes);
// Every thread of the block has reached __syncthreads.
void passBarrier();
// The running thread has passed __syncwarp. A shuffle or a vote orders no memory.
void passWarpBarrier();
// Ends the block, and returns its first race or nothing.
std::string endBlock();

// Whether this build reports accesses.
bool watching();

}  // namespace sim::races
