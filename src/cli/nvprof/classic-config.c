#include "cli/nvprof/classic-config.h"

#include <errno.h>
#include <stdio.h>

#include "metrics/catalogue.h"

#define MAX_FILE_BYTES (64 * 1024)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const names[WPL_N_CLASSIC_FIELDS] = {
    "timestamp",       "gpustarttimestamp", "gpuendtimestamp", "method",
    "gputime",         "cputime",           "gridsize",        "threadblocksize",
    "dynsmemperblock", "stasmemperblock",   "regperthread",    "occupancy",
    "streamid",        "memtransfersize",   "memtransferdir",  "memtransferhostmemtype",
};

const char *
wpl_classic_field_get_name (WplClassicField field)
{
  return names[field];
}

static const char *
get_variable (const char *suffix)
{
  g_autofree char *newer = g_strconcat ("COMPUTE_PROFILE_", suffix, NULL);
  g_autofree char *older = g_strconcat ("CUDA_PROFILE_", suffix, NULL);
  const char *value = g_getenv (newer);

  if (!value || !*value)
    value = g_getenv (older);
  return value && *value ? value : NULL;
}

static gboolean
choose_field (WplClassicConfig *config, const char *name)
{
  for (WplClassicField field = 0; field < WPL_N_CLASSIC_FIELDS; field++) {
    if (g_str_equal (name, names[field])) {
      guint n_values = field == WPL_CLASSIC_BLOCK ? 3 : field == WPL_CLASSIC_GRID ? 2 : 1;

      config->n_values[field] = MAX (config->n_values[field], n_values);
      return TRUE;
    }
  }
  return FALSE;
}

static void
choose_counter (WplClassicConfig *config, const char *name)
{
  const WplMetric *entry = wpl_catalogue_find (name);

  if (entry ? !entry->formula : !wpl_metric_name_is_perfworks (name))
    g_ptr_array_add (
        config->warnings,
        g_strdup_printf ("Ignoring the profiler config option %s, which today's GPUs do "
                         "not offer. \"nvprof --query-events\" lists the counters.",
                         name));
  else if (!g_ptr_array_find_with_equal_func (config->counters, name, g_str_equal, NULL))
    g_ptr_array_add (config->counters, g_strdup (name));
}

static void
read_line (WplClassicConfig *config, char *line)
{
  char *value;

  line[strcspn (line, "#")] = '\0';
  value = line + strcspn (g_strstrip (line), " \t");
  if (*value)
    *value++ = '\0';
  g_strchug (value);

  if (g_str_equal (line, "gridsize3d"))
    config->n_values[WPL_CLASSIC_GRID] = 3;
  else if (g_str_equal (line, "enableonstart"))
    config->wait_for_start = g_str_equal (value, "0");
  else if (g_str_equal (line, "profilelogformat"))
    config->csv = g_ascii_strcasecmp (value, "CSV") == 0;
  else if (g_str_equal (line, "conckerneltrace"))
    config->concurrent = TRUE;
  /* Counters are always those of the whole GPU. */
  else if (*line && !g_str_equal (line, "countermodeaggregate") && !choose_field (config, line))
    choose_counter (config, line);
}

static void
read_file (WplClassicConfig *config, const char *path)
{
  g_autofree char *text = g_malloc0 (MAX_FILE_BYTES + 1);
  FILE *stream = fopen (path, "re");
  size_t size = stream ? fread (text, 1, MAX_FILE_BYTES, stream) : 0;
  int failure = !stream || ferror (stream) ? errno : size == MAX_FILE_BYTES ? EFBIG : 0;
  g_auto (GStrv) lines = g_strsplit_set (
      text + (g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0), "\r\n", -1);

  if (stream)
    (void) fclose (stream);
  if (failure)
    g_ptr_array_add (config->warnings,
                     g_strdup_printf ("Cannot read the profiler config file %s: %s.", path,
                                      g_strerror (failure)));
  for (char **line = lines; *line && !failure; line++)
    read_line (config, *line);
}

WplClassicConfig *
wpl_classic_config_new (void)
{
  WplClassicConfig *config = g_new0 (WplClassicConfig, 1);

  config->log = get_variable ("LOG") ? get_variable ("LOG") : "cuda_profile_%d.log";
  config->csv = g_strcmp0 (get_variable ("CSV"), "1") == 0;
  config->n_values[WPL_CLASSIC_METHOD] = config->n_values[WPL_CLASSIC_GPU_TIME] = 1;
  config->n_values[WPL_CLASSIC_CPU_TIME] = config->n_values[WPL_CLASSIC_OCCUPANCY] = 1;
  config->counters = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  config->warnings = g_ptr_array_new_with_free_func (g_free);
  if (get_variable ("CONFIG"))
    read_file (config, get_variable ("CONFIG"));
  return config;
}

void
wpl_classic_config_free (WplClassicConfig *config)
{
  g_ptr_array_unref (config->counters);
  g_ptr_array_unref (config->warnings);
  g_free (config);
}
