/* What was measured inside kernels: metrics per launch, samples and counts per instruction, and
 * the code that they point into. These lie in plain tables beside the timeline and hold their own
 * text, so they can be added while a trace is written or long after it is finished.
 *
 * Ids count from 1, and 0 means "none". Strings are never NULL when read.
 */
#pragma once

#include "store/trace.h"
#include "store/writer.h"

/* The units that are not self-explaining; others are "%", "B", "B/s", "ns" and any other text. */
#define WPL_UNIT_COUNT "count"
#define WPL_UNIT_RATIO "ratio"
#define WPL_UNIT_LEVEL "level" /* nvprof's utilisation, from 0 (idle) to 10 */
#define WPL_UNIT_RAW "raw"     /* an unknown metric's stored bits, read as an integer */

/* One measured launch of a kernel. */
typedef struct {
  WplId id;           /* ignored when writing */
  const char *kernel; /* spelt as a site's name: it may be mangled */
  WplId site;         /* its shape, if the trace has such a site */
  WplId device;
  WplId process;
  uint64_t correlation; /* of the launch on the timeline that it stands for, or 0 */
  int64_t duration_ns;  /* while it was measured; 0 if unknown */
  int64_t total_samples;
  int64_t dropped_samples;
  int64_t sampling_period_cycles;
  int64_t ordinal;  /* among its process's launches of the kernel outside graphs; 0 if unknown */
  int64_t n_passes; /* that its counters took; 0 if unknown */
} WplMeasuredLaunch;

#define WPL_WHOLE_DEVICE (-1)

typedef struct {
  WplId launch;
  const char *name; /* as the source spells it: nvprof's name or Perfworks' */
  const char *unit;
  int32_t instance; /* the SM or other unit, or WPL_WHOLE_DEVICE */
  double value;
} WplMetricValue;

/* An instruction is known by its function and its offset in that. */
typedef struct {
  WplId launch;
  WplId function;
  uint64_t pc_offset;
  const char *reason; /* why the warp stalled, in lower case, such as "memory_dependency" */
  int64_t samples;
  int64_t not_issued_samples; /* those of them in which no warp issued */
} WplPcSamples;

typedef struct {
  WplId launch;
  WplId function;
  uint64_t pc_offset;
  const char *name; /* such as "executed"; docs/counters.md lists them */
  int64_t value;
} WplInstructionCount;

typedef struct {
  WplId function;
  uint64_t pc_offset;
  WplId file;
  uint32_t line;
} WplCodeLine;

typedef struct {
  WplId function;
  uint64_t pc_offset;
  const char *text; /* SASS, such as "@P0 LDG.E R2, desc[UR4][R2.64]" */
} WplCodeInstruction;

typedef struct {
  WplId id; /* ignored when writing */
  const char *name;
  WplId module;          /* 0 if the trace holds the function's instructions instead */
  uint32_t symbol_index; /* in the module's symbol table */
} WplCodeFunction;

/* ---- Writing. The first failure sticks, and wpl_measurement_writer_finish() reports it. ---- */

typedef struct WplMeasurementWriter WplMeasurementWriter;

/* Adds to a trace that is being written, and must be freed before `writer` finishes. */
WplMeasurementWriter *wpl_measurement_writer_new (WplWriter *writer);

/* Adds to a finished trace: everything at wpl_measurement_writer_finish(), or else nothing. It
 * refuses a file that has taken the trace's name since, where the ids would mean other things. */
WplMeasurementWriter *wpl_measurement_writer_open (WplTrace *trace, GError **error);

gboolean wpl_measurement_writer_finish (WplMeasurementWriter *writer, GError **error);
void wpl_measurement_writer_free (WplMeasurementWriter *writer);

WplId wpl_measurement_writer_add_launch (WplMeasurementWriter *writer,
                                         const WplMeasuredLaunch *launch);

/* Replaces the launch that has this one's id. */
void wpl_measurement_writer_update_launch (WplMeasurementWriter *writer,
                                           const WplMeasuredLaunch *launch);
void wpl_measurement_writer_remove_samples (WplMeasurementWriter *writer, WplId launch);
void wpl_measurement_writer_remove_counts (WplMeasurementWriter *writer, WplId launch);

/* A second value of one launch, name and instance replaces the first. */
void wpl_measurement_writer_add_metric (WplMeasurementWriter *writer, const WplMetricValue *metric);

/* Rows about the same thing add up. */
void wpl_measurement_writer_add_samples (WplMeasurementWriter *writer, const WplPcSamples *samples);
void wpl_measurement_writer_add_count (WplMeasurementWriter *writer,
                                       const WplInstructionCount *count);

WplId wpl_measurement_writer_add_module (WplMeasurementWriter *writer, const void *cubin,
                                         size_t size);
WplId wpl_measurement_writer_add_function (WplMeasurementWriter *writer,
                                           const WplCodeFunction *function);
void wpl_measurement_writer_set_module (WplMeasurementWriter *writer, WplId function, WplId module);

/* Equal paths get equal ids, unless their `text` (nullable) differs: the lines that were stored
 * before the file was edited must keep the text that they count in. */
WplId wpl_measurement_writer_add_file (WplMeasurementWriter *writer, const char *path,
                                       const char *text);
void wpl_measurement_writer_add_line (WplMeasurementWriter *writer, const WplCodeLine *line);
void wpl_measurement_writer_add_instruction (WplMeasurementWriter *writer,
                                             const WplCodeInstruction *instruction);

/* Only for a finished trace. Problems of an earlier attempt can be removed by their kind, which is
 * a pattern as for SQLite's GLOB. */
void wpl_measurement_writer_add_problem (WplMeasurementWriter *writer, const WplProblem *problem);
void wpl_measurement_writer_remove_problems (WplMeasurementWriter *writer, const char *kind);

/* ---- Reading. Strings live as long as the reader. One thread at a time. ---- */

typedef struct WplMeasurements WplMeasurements;

/* Holds a reference to the trace. Tables that are absent or damaged read as empty. */
WplMeasurements *wpl_measurements_new (WplTrace *trace);
void wpl_measurements_free (WplMeasurements *measurements);

/* Each returns a new array, of the type named. A `launch` or `function` of 0 stands for all. */
GArray *wpl_measurements_dup_launches (WplMeasurements *measurements);  /* WplMeasuredLaunch */
GArray *wpl_measurements_dup_functions (WplMeasurements *measurements); /* WplCodeFunction */
GArray *wpl_measurements_dup_metrics (WplMeasurements *measurements,
                                      WplId launch); /* WplMetricValue */
GArray *wpl_measurements_dup_samples (WplMeasurements *measurements,
                                      WplId launch); /* WplPcSamples */
GArray *wpl_measurements_dup_counts (WplMeasurements *measurements,
                                     WplId launch); /* WplInstructionCount */
GArray *wpl_measurements_dup_lines (WplMeasurements *measurements,
                                    WplId function); /* WplCodeLine */
GArray *wpl_measurements_dup_instructions (WplMeasurements *measurements,
                                           WplId function); /* WplCodeInstruction */

/* NULL if the trace does not hold it. */
GBytes *wpl_measurements_dup_cubin (WplMeasurements *measurements, WplId module);
const char *wpl_measurements_get_file_path (WplMeasurements *measurements, WplId file);
const char *wpl_measurements_get_file_text (WplMeasurements *measurements, WplId file);

/* ---- Copying from one trace to another. ---- */

typedef struct WplMeasurementCopier WplMeasurementCopier;

/* Copies all code at once. Both arguments must outlive the result. */
WplMeasurementCopier *wpl_measurement_copier_new (WplMeasurements *from, WplMeasurementWriter *to);

/* The same, but a function that is `stored` in the target already keeps its id there, so that the
 * samples of one run and the counts of another meet. */
WplMeasurementCopier *wpl_measurement_copier_new_onto (WplMeasurements *from,
                                                       WplMeasurements *stored,
                                                       WplMeasurementWriter *to);
void wpl_measurement_copier_free (WplMeasurementCopier *copier);

/* Gives one launch's metrics, samples and counts to a launch that was added before. */
void wpl_measurement_copier_copy_results (WplMeasurementCopier *copier, WplId from_launch,
                                          WplId to_launch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplMeasurementCopier, wpl_measurement_copier_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplMeasurementWriter, wpl_measurement_writer_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WplMeasurements, wpl_measurements_free)
