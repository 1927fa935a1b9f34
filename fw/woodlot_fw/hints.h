/* What the compiler cannot know: RAM is short, and this CPU is slow to branch and to shift. */
#pragma once

/* The function keeps a stack frame and registers of its own: it has large arrays, or a hot loop. */
#define OUT_OF_LINE __attribute__((noinline))

/* The function runs in every pass of a method. These are linked side by side, so that they do not
 * push each other out of the instruction cache, which is 2 KiB and direct-mapped. */
#define OFTEN __attribute__((hot))

/* The function is seldom called, so only its size matters. */
#if __has_attribute(minsize)
#define SELDOM __attribute__((cold, noinline, minsize))
#else
#define SELDOM __attribute__((cold, noinline))
#endif

#define RARELY(condition) __builtin_expect(condition, 0)

/* Keeps a branch a branch. The compiler would rather shift by 31, which takes ten times as long. */
#define KEEP_BRANCH(value) __asm__ volatile("" : "+r"(value))
