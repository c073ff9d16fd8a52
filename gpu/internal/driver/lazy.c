// go:build cuda && cgo && linux && amd64

// Defines each driver function as a jump through a pointer, which loadDriver fills. The program then has no
// link to libcuda, and starts where there is none.
#include <dlfcn.h>
#include <stddef.h>

#define HIDDEN __attribute__((visibility("hidden")))

static int notLoaded(void) { return 3; }   // CUDA_ERROR_NOT_INITIALIZED
static int notFound(void) { return 500; }  // CUDA_ERROR_NOT_FOUND

// The symbols are hidden, or the driver's calls to itself could come back here.
// clang-format off
#define SYMBOL(name)                                                                \
  HIDDEN __attribute__((used)) void* lazy_##name = (void*)notLoaded;                \
  __asm__(".pushsection .text\n"                                                    \
          ".globl " #name "\n.hidden " #name "\n.type " #name ", @function\n"       \
          #name ": jmp *lazy_" #name "(%rip)\n"                                     \
          ".popsection");
// clang-format on
#include "symbols.h"
#undef SYMBOL

// gorgonia.org/cu calls this as the program starts, and exits if it fails. loadDriver calls the real one.
HIDDEN int cuInit(unsigned flags) { return 0; }

// Returns the result of cuInit, or -1 with the reason in *why, which lasts until this thread's next dlopen.
int loadDriver(const char** why) {
  void* library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  int (*init)(unsigned) = library ? dlsym(library, "cuInit") : NULL;
  if (!init) {
    *why = dlerror();
    return -1;
  }
  void* found;
#define SYMBOL(name) lazy_##name = (found = dlsym(library, #name)) ? found : (void*)notFound;
#include "symbols.h"
  return init(0);
}
