#include "collector/ingest/symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

#include "base/compare.h"

typedef struct {
  uint64_t start;
  uint64_t size;
  const char *name;
} Function;

struct WplSymbols {
  Dwfl *session;
  Dwfl_Module *module;
  /* Sorted. libdw searches its table from the top for each address, which takes milliseconds in a
   * library of PyTorch's size. */
  GArray *functions;
};

static int
compare_starts (gconstpointer a, gconstpointer b)
{
  return WPL_COMPARE (((const Function *) a)->start, ((const Function *) b)->start);
}

static void
list_functions (WplSymbols *symbols)
{
  int n_symbols = dwfl_module_getsymtab (symbols->module);

  for (int i = 1; i < n_symbols; i++) {
    GElf_Sym symbol;
    GElf_Addr start;
    const char *name =
        dwfl_module_getsym_info (symbols->module, i, &symbol, &start, NULL, NULL, NULL);

    if (name && GELF_ST_TYPE (symbol.st_info) == STT_FUNC && symbol.st_size > 0)
      g_array_append_val (symbols->functions, ((Function){start, symbol.st_size, name}));
  }
  g_array_sort (symbols->functions, compare_starts);
}

WplSymbols *
wpl_symbols_new (const char *path)
{
  static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
  WplSymbols *symbols = g_new0 (WplSymbols, 1);

  symbols->functions = g_array_new (FALSE, FALSE, sizeof (Function));
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    symbols->session = dwfl_begin (&callbacks);
  if (symbols->session) {
    symbols->module = dwfl_report_elf (symbols->session, path, path, -1, 0, true);
    dwfl_report_end (symbols->session, NULL, NULL);
  }
  if (symbols->module)
    list_functions (symbols);
  return symbols;
}

void
wpl_symbols_free (WplSymbols *symbols)
{
  g_clear_pointer (&symbols->session, dwfl_end);
  g_array_unref (symbols->functions);
  g_free (symbols);
}

static const char *
find_function (const GArray *functions, uint64_t address)
{
  guint low = 0;

  for (guint high = functions->len; low < high;) {
    guint middle = low + (high - low) / 2;

    if (g_array_index (functions, Function, middle).start <= address)
      low = middle + 1;
    else
      high = middle;
  }

  const Function *function = low > 0 ? &g_array_index (functions, Function, low - 1) : NULL;
  return function && address - function->start < function->size ? function->name : NULL;
}

static const char *
get_function_name (Dwarf_Die *function)
{
  Dwarf_Attribute attribute;
  const char *name =
      dwarf_formstring (dwarf_attr_integrate (function, DW_AT_linkage_name, &attribute));

  return name ? name : dwarf_diename (function);
}

static WplLocation
get_call_site (Dwarf_Die *unit, Dwarf_Die *inlined)
{
  WplLocation location = {0};
  Dwarf_Attribute attribute;
  Dwarf_Files *files;
  Dwarf_Word number;

  if (dwarf_formudata (dwarf_attr (inlined, DW_AT_call_line, &attribute), &number) == 0)
    location.line = (int) number;
  if (dwarf_formudata (dwarf_attr (inlined, DW_AT_call_file, &attribute), &number) == 0 &&
      dwarf_getsrcfiles (unit, &files, NULL) == 0)
    location.file = dwarf_filesrc (files, number, NULL, NULL);
  return location;
}

/* Moves `location` out to the function that the others were inlined into. A launch is nearly
 * always inlined, so without this its line would be one of a generated stub. */
static void
add_inlined (Dwfl_Module *module, uint64_t address, WplLocation *location, GArray *locations)
{
  Dwarf_Addr bias;
  Dwarf_Die *unit = dwfl_module_addrdie (module, address, &bias);
  Dwarf_Die *innermost = NULL;
  Dwarf_Die *scopes = NULL;
  int n_scopes = unit && dwarf_getscopes (unit, address - bias, &innermost) > 0
                     ? dwarf_getscopes_die (innermost, &scopes)
                     : 0;

  for (int i = 0; i < n_scopes; i++) {
    if (dwarf_tag (&scopes[i]) != DW_TAG_inlined_subroutine)
      continue;
    location->function = get_function_name (&scopes[i]);
    g_array_append_val (locations, *location);
    *location = get_call_site (unit, &scopes[i]);
  }
  free (innermost);
  free (scopes);
}

GArray *
wpl_symbols_locate (WplSymbols *symbols, uint64_t address)
{
  GArray *locations = g_array_new (FALSE, FALSE, sizeof (WplLocation));
  Dwfl_Line *line = symbols->module ? dwfl_module_getsrc (symbols->module, address) : NULL;
  WplLocation location = {0};

  if (line) {
    location.file = dwfl_lineinfo (line, NULL, &location.line, NULL, NULL, NULL);
    add_inlined (symbols->module, address, &location, locations);
  }
  location.function = find_function (symbols->functions, address);
  return g_array_append_val (locations, location);
}
