/* Builds a trace from a few lines of text, for tests. Words are split and quoted as in a shell, and
 * times are nanoseconds unless they have a unit. The origin is 0.
 *
 *   device "NVIDIA H100" sms=132 cc=9.0 memory=80GiB
 *   process python pid=41 rank=0
 *   runtime cudaLaunchKernel 1us 4us corr=1
 *   kernel _Z4axpyPf 5us 9us corr=1 stream=7 grid=80,1,1 block=256,1,1 regs=32
 *   memcpy HtoD 10us 20us bytes=4MiB from=pageable to=device
 *   sample Power 0 0 value=310.5 unit=W
 *   meta command "./app --fast"
 *   problem dropped-records "The ring was full." count=3 severity=loss
 *
 * An event is KIND NAME START END. The kinds are generic, kernel, memcpy, memset, runtime, driver,
 * range, mark, operator, python, sync, event-record, overhead, migration, fault, allocation,
 * sample, directive, gpu-range and graph. A copy's or migration's NAME is its direction, and a
 * sync's is event, stream-wait, stream or context.
 *
 * Where it lies: process=1 device=1 (ids, in order of declaration; the first is made if none was
 * declared), thread=1, stream=7, context=1, domain=NAME.
 * The rest: corr, bytes, result, graph, node, event, sync-id, external, count, value, detail, grid,
 * block, regs, shared, dynamic-shared, from, to, category, unfinished=1, async=1.
 *
 * A kernel with measured=1 gets what these lines after it say. An instruction has an offset, its
 * SASS, a line in the last file, and then samples by stall reason and counts by name. In a file's
 * text, \n ends a line. A device's peaks are bandwidth= and clock=.
 *
 *   metric dram__bytes_read.sum 4096 unit=B
 *   file /src/axpy.cu text='int i;\ny[i] += x[i];'
 *   instruction 16 "FADD R0, R1, R2" line=2 stall:long_scoreboard=90 count:executed=32
 *
 * A mistake in the text aborts.
 */
#pragma once

#include "store/trace.h"

void wpl_test_write_trace (const char *path, const char *text);

/* The file lasts until the program ends. */
WplTrace *wpl_test_trace_new (const char *text);

/* A path in a folder of this program's own, which is removed when the program ends. */
char *wpl_test_build_temp_path (const char *name);
