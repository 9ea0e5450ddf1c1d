// Compiled into each C and C++ bot that we build, so that its threads have 8 MB of stack however
// large the main one may be. See stacks.py.
#ifdef __linux__
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <pthread.h>
__attribute__((constructor(101))) static void size_thread_stacks(void) {
    pthread_attr_t sized;
    pthread_attr_init(&sized);
    pthread_attr_setstacksize(&sized, 8 << 20);
    pthread_setattr_default_np(&sized);
}
#endif
