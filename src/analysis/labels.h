/* Short names that still tell kernels apart. Libraries instantiate one template many times, so that
 * a PyTorch run has dozens of kernels called vectorized_elementwise_kernel.
 */
#pragma once

#include <glib.h>

/* Returns a label for each of the `n_names` demangled names, which are all different. A label is
 * the function's own name. Where that is shared, it is the whole name if that is short, as in
 * "axpy<float>", or else adds the words that differ, as in "elementwise_kernel [MulFunctor]". */
GStrv wpl_labels_make (const char *const *names, guint n_names);
