/* Every argument of these functions is an integer or a pointer, in C and in Fortran, whatever the
 * implementation makes of its handles. So one wrapper that passes on machine words serves them all,
 * and needs no mpi.h. Words beyond a function's own arguments are read from the caller's frame, and
 * ignored.
 */
#include "collector/inject/mpi.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>

#include "collector/inject/channel.h"
#include "collector/inject/imports.h"
#include "collector/inject/nvtx.h"

#define DOMAIN_NAME "MPI"
#define MAX_SYMBOL_BYTES 48

/* clang-format off */
#define FOR_EACH_CALL(X) \
  X (Allgather) X (Allgatherv) X (Allreduce) X (Alltoall) X (Alltoallv) X (Alltoallw) X (Barrier) \
  X (Bcast) X (Exscan) X (Gather) X (Gatherv) X (Neighbor_alltoall) X (Neighbor_alltoallv) \
  X (Probe) X (Recv) X (Reduce) X (Reduce_scatter) X (Reduce_scatter_block) X (Scan) X (Scatter) \
  X (Scatterv) X (Send) X (Sendrecv) X (Sendrecv_replace) X (Ssend) X (Wait) X (Waitall) \
  X (Waitany) X (Waitsome) X (Win_fence)
/* clang-format on */

/* Fortran's MPI_Sendrecv has the most. */
#define WORDS                                                                                     \
  intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f, intptr_t g, intptr_t h, \
      intptr_t i, intptr_t j, intptr_t k, intptr_t l, intptr_t m
#define PASS_WORDS a, b, c, d, e, f, g, h, i, j, k, l, m

typedef int (*Function) (WORDS);

typedef enum {
  BINDING_C,
  BINDING_FORTRAN,
  BINDING_FORTRAN_2008,
  N_BINDINGS
} Binding;

#define DECLARE_ID(name) CALL_##name,
enum {
  FOR_EACH_CALL (DECLARE_ID) N_CALLS
};

static Function originals[N_CALLS][N_BINDINGS];

/* MPI's bindings and collectives are often built on its other functions. */
static _Thread_local unsigned depth;

static void
enter (const char *name)
{
  if (depth++ == 0)
    wpl_nvtx_push (DOMAIN_NAME, name);
}

static int
leave (int result)
{
  int saved_errno = errno;

  if (--depth == 0)
    wpl_nvtx_pop (DOMAIN_NAME);
  errno = saved_errno;
  return result;
}

#define DEFINE_WRAPPER(name, binding)                           \
  static int wrap_##name##_##binding (WORDS)                    \
  {                                                             \
    enter ("MPI_" #name);                                       \
    return leave (originals[CALL_##name][binding](PASS_WORDS)); \
  }
#define DEFINE_WRAPPERS(name)            \
  DEFINE_WRAPPER (name, BINDING_C)       \
  DEFINE_WRAPPER (name, BINDING_FORTRAN) \
  DEFINE_WRAPPER (name, BINDING_FORTRAN_2008)
FOR_EACH_CALL (DEFINE_WRAPPERS)

#define LIST_WRAPPERS(name) \
  {"MPI_" #name,            \
   {wrap_##name##_BINDING_C, wrap_##name##_BINDING_FORTRAN, wrap_##name##_BINDING_FORTRAN_2008}},
static const struct {
  const char *name;
  Function wrappers[N_BINDINGS];
} calls[] = {FOR_EACH_CALL (LIST_WRAPPERS)};

/* Python loads MPI out of the global scope. These are Open MPI, and MPICH with its relatives. */
static void *
find_private_library (void)
{
  static const char *const names[] = {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
  void *library = NULL;

  for (size_t i = 0; i < WPL_N_ITEMS (names) && !library; i++)
    library = dlopen (names[i], RTLD_LAZY | RTLD_NOLOAD);
  return library;
}

static void
spell (char *symbol, const char *name, Binding binding)
{
  static const char *const suffixes[N_BINDINGS] = {"", "_", "_f08_"};

  snprintf (symbol, MAX_SYMBOL_BYTES, "%s%s", name, suffixes[binding]);
  for (char *letter = symbol; binding != BINDING_C && *letter; letter++)
    if (isupper ((unsigned char) *letter))
      *letter += 'a' - 'A';
}

void
wpl_mpi_watch (void)
{
  static char symbols[N_CALLS * N_BINDINGS][MAX_SYMBOL_BYTES];
  static WplImport imports[N_CALLS * N_BINDINGS];
  size_t n_imports = 0;
  void *scope = RTLD_DEFAULT;

  if (!dlsym (scope, "PMPI_Init") && !(scope = find_private_library ()))
    return;
  for (size_t call = 0; call < N_CALLS; call++) {
    for (Binding binding = 0; binding < N_BINDINGS; binding++) {
      char *symbol = symbols[n_imports];

      spell (symbol, calls[call].name, binding);
      *(void **) &originals[call][binding] = dlsym (scope, symbol);
      if (originals[call][binding])
        imports[n_imports++] = (WplImport){symbol, (WplFunction) calls[call].wrappers[binding]};
    }
  }
  wpl_imports_redirect (imports, n_imports);
}
