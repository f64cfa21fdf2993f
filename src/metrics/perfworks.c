#include "metrics/perfworks.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CUPTI_SUCCESS 0
#define CUPTI_ERROR_NOT_SUPPORTED 27

/* The parameters of cupti_profiler_host.h, which came with 12.6 and does not compile as C. Each
 * starts with its size up to its last member, without the padding after that. */
typedef struct {
  size_t size;
  void *reserved;
} Head;

#define CALL(cupti, function, parameters, last)                  \
  call (cupti, "cuptiProfilerHost" function, &(parameters).head, \
        offsetof (__typeof__ (parameters), last) + sizeof (__typeof__ ((parameters).last)))

static int
call (void *cupti, const char *name, Head *parameters, size_t size)
{
  int (*function) (Head *) = (int (*) (Head *)) dlsym (cupti, name);

  parameters->size = size;
  return function ? function (parameters) : CUPTI_ERROR_NOT_SUPPORTED;
}

void *
wpl_perfworks_open (const char *cupti_path)
{
  const char *slash = strrchr (cupti_path, '/');
  char sibling[PATH_MAX];

  if (slash && snprintf (sibling, sizeof sibling, "%.*s/libnvperf_host.so",
                         (int) (slash - cupti_path), cupti_path) < (int) sizeof sibling)
    dlopen (sibling, RTLD_NOW | RTLD_LOCAL);
  return dlopen (cupti_path, RTLD_NOW | RTLD_LOCAL);
}

bool
wpl_perfworks_is_supported (void *cupti)
{
  return dlsym (cupti, "cuptiProfilerHostInitialize") != NULL;
}

static void *
open_host (const WplChip *chip)
{
  struct {
    Head head;
    int type;
    const char *chip;
    const uint8_t *availability;
    void *host;
  } parameters = {.type = chip->counting == WPL_COUNTING_OVER_TIME, chip->name, chip->availability};

  return CALL (chip->cupti, "Initialize", parameters, host) == CUPTI_SUCCESS ? parameters.host
                                                                             : NULL;
}

static void
close_host (const WplChip *chip, void *host)
{
  struct {
    Head head;
    void *host;
  } parameters = {.host = host};

  if (host)
    CALL (chip->cupti, "Deinitialize", parameters, host);
}

bool
wpl_counter_config_describe (const WplCounterConfig *config, const char *name,
                             const char **description, const char **unit)
{
  struct {
    Head head;
    void *host;
    const char *name, *description, *hardware_unit, *unit;
    int type;
  } parameters = {.host = config->host, name};

  if (CALL (config->chip.cupti, "GetMetricProperties", parameters, type) != CUPTI_SUCCESS)
    return false;
  *description = parameters.description ? parameters.description : "";
  *unit = parameters.unit ? parameters.unit : "";
  return true;
}

static bool
make_image (WplCounterConfig *config, void *host)
{
  void *cupti = config->chip.cupti;
  struct {
    Head head;
    void *host;
    const char **names;
    size_t n_names;
  } add = {.host = host, config->names, config->n_names};
  struct {
    Head head;
    void *host;
    size_t size;
    uint8_t *image;
  } get = {.host = host};

  if (CALL (cupti, "ConfigAddMetrics", add, n_names) != CUPTI_SUCCESS ||
      CALL (cupti, "GetConfigImageSize", get, size) != CUPTI_SUCCESS)
    return false;
  free (config->image);
  config->image = get.image = calloc (get.size, 1);
  config->image_size = get.size;

  struct {
    Head head;
    size_t size;
    uint8_t *image;
    size_t n_passes;
  } count = {.size = get.size, get.image};

  if (!get.image || CALL (cupti, "GetConfigImage", get, image) != CUPTI_SUCCESS ||
      CALL (cupti, "GetNumOfPasses", count, n_passes) != CUPTI_SUCCESS)
    return false;
  config->n_passes = count.n_passes;
  return config->chip.counting == WPL_COUNTING_LAUNCHES || count.n_passes == 1;
}

/* A name that is refused spoils the host object, so each attempt has a new one. */
static bool
schedule (WplCounterConfig *config)
{
  void *host = config->n_names > 0 ? open_host (&config->chip) : NULL;
  bool scheduled = host && make_image (config, host);

  if (scheduled) {
    close_host (&config->chip, config->host);
    config->host = host;
  } else {
    close_host (&config->chip, host);
  }
  return scheduled;
}

bool
wpl_counter_config_has (const WplCounterConfig *config, const char *name)
{
  for (size_t i = 0; i < config->n_names; i++)
    if (strcmp (config->names[i], name) == 0)
      return true;
  return false;
}

static bool
add_name (WplCounterConfig *config, const char *name)
{
  const char *unused;

  if (wpl_counter_config_has (config, name))
    return true;
  config->names[config->n_names++] = name;
  return wpl_counter_config_describe (config, name, &unused, &unused);
}

static bool
add_alternative (WplCounterConfig *config, char *names, bool try_it)
{
  size_t n_before = config->n_names;
  bool added = true;

  while (names && added)
    added = add_name (config, strsep (&names, ","));
  if (added && try_it && config->n_names > n_before)
    added = schedule (config);
  if (!added)
    config->n_names = n_before;
  return added;
}

static void
follow_plan (WplCounterConfig *config, const char *plan, bool try_each_line)
{
  config->n_names = 0;
  for (char *rest = memcpy (config->plan, plan, strlen (plan) + 1); rest && *rest;) {
    char *line = strsep (&rest, ";");

    while (line && !add_alternative (config, strsep (&line, "|"), try_each_line))
      continue;
  }
}

WplCounterConfig *
wpl_counter_config_new (const WplChip *chip, const char *plan)
{
  WplCounterConfig *config = calloc (1, sizeof *config);
  size_t max_names = 1;

  if (!config)
    return NULL;
  for (const char *p = plan; *p; p++)
    max_names += *p == ',' || *p == '|' || *p == ';';
  config->chip = *chip;
  config->plan = strdup (plan);
  config->names = (const char **) calloc (max_names, sizeof *config->names);
  config->host = open_host (chip);
  config->evaluate = (int (*) (void *)) dlsym (chip->cupti, "cuptiProfilerHostEvaluateToGpuValues");
  if (!config->plan || !config->names || !config->host) {
    wpl_counter_config_free (config);
    return NULL;
  }

  follow_plan (config, plan, false);
  if (!schedule (config)) {
    /* Some counters exist but exclude others, as PCIe's do, or do not fit. Finding which is slower.
     */
    follow_plan (config, plan, true);
    if (!schedule (config))
      config->n_names = config->n_passes = 0;
  }
  return config;
}

void
wpl_counter_config_free (WplCounterConfig *config)
{
  if (!config)
    return;
  close_host (&config->chip, config->host);
  free ((void *) config->names);
  free (config->image);
  free (config->plan);
  free (config);
}

int
wpl_counter_config_evaluate (const WplCounterConfig *config, const uint8_t *data, size_t size,
                             size_t index, double *values)
{
  struct {
    Head head;
    void *host;
    const uint8_t *data;
    size_t size, index;
    const char **names;
    size_t n_names;
    double *values;
  } parameters = {.host = config->host, data, size, index, config->names, config->n_names};

  parameters.values = values;
  parameters.head.size = sizeof parameters;
  return config->evaluate ? config->evaluate (&parameters) : CUPTI_ERROR_NOT_SUPPORTED;
}

void
wpl_counter_config_list (const WplCounterConfig *config, WplChipMetricFunc func, void *user_data)
{
  /* For counters, ratios and throughputs, which is CUPTI's order. */
  static const char *const endings[] = {".sum", ".ratio", ".avg.pct_of_peak_sustained_elapsed"};

  for (size_t type = 0; type < sizeof endings / sizeof *endings; type++) {
    struct {
      Head head;
      void *host;
      int type;
      const char **names;
      size_t n_names;
    } parameters = {.host = config->host, (int) type};

    if (CALL (config->chip.cupti, "GetBaseMetrics", parameters, n_names) == CUPTI_SUCCESS)
      for (size_t i = 0; i < parameters.n_names; i++)
        func (parameters.names[i], endings[type], user_data);
  }
}

uint32_t
wpl_perfworks_find_line (void *cupti, const void *cubin, size_t size, const char *function,
                         uint64_t pc_offset, char **path)
{
  struct {
    size_t size;
    const void *cubin;
    const char *function;
    size_t cubin_size;
    uint32_t line;
    uint64_t pc_offset;
    char *file, *folder;
  } parameters = {sizeof parameters, cubin, function, size, .pc_offset = pc_offset};
  int (*correlate) (void *) = (int (*) (void *)) dlsym (cupti, "cuptiGetSassToSourceCorrelation");

  *path = NULL;
  if (!correlate || correlate (&parameters) != CUPTI_SUCCESS)
    return 0;

  const char *folder = parameters.folder ? parameters.folder : "";
  bool is_whole = !*folder || (parameters.file && *parameters.file == '/');
  if (!parameters.file || !*parameters.file ||
      asprintf (path, "%s%s%s", is_whole ? "" : folder, is_whole ? "" : "/", parameters.file) < 0)
    *path = NULL;
  free (parameters.file);
  free (parameters.folder);
  return *path ? parameters.line : 0;
}
