/* Gives equal byte strings equal ids, counting from 1. */
#pragma once

#include "store/model.h"

typedef struct WplInterner WplInterner;

WplInterner *wpl_interner_new (void);
void wpl_interner_free (WplInterner *interner);

/* Frees the keys so far. Later ones get ids that follow theirs. */
void wpl_interner_forget (WplInterner *interner);

/* Returns 0 if the key has no id yet. */
WplId wpl_interner_find (const WplInterner *interner, const void *key, size_t size);

/* The key must be new. */
WplId wpl_interner_add (WplInterner *interner, const void *key, size_t size);
