/* What a PyTorch trace says outside its events: devices, rank, host and the clock's zero. */
#pragma once

#include "import/chrome/context.h"

typedef struct {
  GArray *devices; /* of WplDevice; nullable */
  char *host;
  int32_t rank;
  gboolean has_rank;
  int64_t world_size;
  int64_t epoch_ns;
} WplKinetoMetadata;

/* Returns whether the member is one that only Kineto writes. */
gboolean wpl_kineto_metadata_read (WplKinetoMetadata *metadata, WplChrome *chrome,
                                   const WplJsonMember *member);

/* Call it after the last event. */
void wpl_kineto_metadata_apply (const WplKinetoMetadata *metadata, WplChrome *chrome);

void wpl_kineto_metadata_clear (WplKinetoMetadata *metadata);
