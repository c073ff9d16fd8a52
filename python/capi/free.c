#include <stdlib.h>

#include "rffbank.h"

// This one function is C, so that a forked child, which has no Go runtime, can still free the arrays that it inherits.
void rffbank_free(void *memory) { free(memory); }
