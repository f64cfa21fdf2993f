/* Adds up a quantity over the sites that people see as one thing: those of one kind and name.
 * Ranges that are numbered, as "step 7" and "step 8", are one thing too.
 */
#pragma once

#include "store/trace.h"

typedef struct {
  WplId site;  /* the one with the largest part */
  char *label; /* short, but different from every other kernel's */
  int64_t total;
} WplSiteGroup;

/* `amounts` is indexed by site. Returns WplSiteGroup for those above 0, largest first. */
GArray *wpl_site_groups_add_up (const WplTrace *trace, const int64_t *amounts);

/* The whole name that the sites of a group share. */
char *wpl_site_group_dup_name (const WplTrace *trace, WplId site);

/* Returns, by site id, whether each is in the group of `member`. Site 0 is a group by itself. */
uint8_t *wpl_site_group_list_sites (const WplTrace *trace, WplId member);
