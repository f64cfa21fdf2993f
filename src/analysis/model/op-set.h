/* A set of a model's operations, at one bit each. Free it with g_free(). */
#pragma once

#include "analysis/model/model.h"

typedef uint64_t WplOpSet;

static inline WplOpSet *
wpl_op_set_new (const WplModel *model)
{
  return g_new0 (WplOpSet, model->n_ops / 64 + 1);
}

static inline void
wpl_op_set_add (WplOpSet *set, WplOpId op)
{
  set[op / 64] |= UINT64_C (1) << op % 64;
}

static inline gboolean
wpl_op_set_has (const WplOpSet *set, WplOpId op)
{
  return (set[op / 64] >> op % 64 & 1) != 0;
}

/* The first member after `op`, or 0. */
static inline WplOpId
wpl_op_set_next (const WplOpSet *set, const WplModel *model, WplOpId op)
{
  for (op++; op < model->n_ops; op = (op | 63) + 1)
    if (set[op / 64] >> op % 64)
      return op + (WplOpId) __builtin_ctzll (set[op / 64] >> op % 64);
  return 0;
}
