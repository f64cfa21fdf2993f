/* --print-nvlink-topology and --print-pci-topology, from what the collector's probe finds. */
#include "cli/command.h"
#include "cli/nvprof/job.h"
#include "session/preflight.h"
#include "session/probe.h"

#define MAX_COLUMNS 5

typedef struct {
  GKeyFile *facts;
  const char *const *keys; /* of the columns after the device's */
} Topology;

static void
add_gpus (WplListing *listing, gconstpointer data)
{
  const Topology *topology = data;

  for (int ordinal = 0;; ordinal++) {
    g_autofree char *group = g_strdup_printf ("GPU %d", ordinal);
    g_autofree char *name = g_key_file_get_value (topology->facts, group, "name", NULL);
    g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
    WplValue row[MAX_COLUMNS];

    if (!name)
      return;
    g_ptr_array_add (texts, g_strdup_printf ("%s (%d)", name, ordinal));
    for (const char *const *key = topology->keys; *key; key++)
      g_ptr_array_add (texts, g_key_file_get_value (topology->facts, group, *key, NULL));
    for (guint i = 0; i < texts->len; i++)
      row[i] = wpl_value_text (texts->pdata[i]);
    wpl_listing_add_row (listing, row);
  }
}

static void
print_table (WplPrinter *printer, GKeyFile *facts, const char *const *titles,
             const char *const *keys)
{
  WplListingColumn columns[MAX_COLUMNS] = {{"Device", 15, .flags = WPL_LISTING_GROWS}};
  guint n_columns = 1;

  for (; *titles; titles++)
    columns[n_columns++] =
        (WplListingColumn){*titles, (int) strlen (*titles), .flags = WPL_LISTING_GROWS};
  wpl_listing_print (printer, columns, n_columns, add_gpus, &(Topology){facts, keys});
}

int
wpl_nvprof_print_topology (WplNvprofJob *job)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplSettings) settings = wpl_settings_new ();
  g_autoptr (GKeyFile) facts = wpl_probe_run (settings, NULL, &error);

  if (!facts || !g_key_file_has_group (facts, "GPU 0")) {
    wpl_nvprof_job_fail (job, "There is no topology to print. %s",
                         error ? error->message
                               : "CUDA finds no GPU: \"warpline doctor\" says why.");
    return WPL_EXIT_OWN_FAILURE;
  }
  if (wpl_nvprof_options_get (job->options, "print-pci-topology")) {
    wpl_printer_say (&job->printer, "PCI topology:");
    print_table (&job->printer, facts,
                 (const char *[]){"Bus ID", "Generation", "Lanes", "Bridges", NULL},
                 (const char *[]){"pci-id", "pci-generation", "pci-lanes", "pci-bridges", NULL});
  }
  if (wpl_nvprof_options_get (job->options, "print-nvlink-topology")) {
    wpl_printer_say (&job->printer, "NVLink topology:");
    print_table (&job->printer, facts, (const char *[]){"Bus ID", "Links", "To", NULL},
                 (const char *[]){"pci-id", "nvlinks", "nvlink-peers", NULL});
  }
  return WPL_STATUS_OK;
}
