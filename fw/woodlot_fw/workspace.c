#include "workspace.h"

/* It is not cleared at boot. */
union workspace workspace __attribute__((section(".bss.buffers")));
