/* Ranges of Warpline's own making, which are recorded as the program's are. */
#pragma once

void wpl_nvtx_push (const char *domain, const char *name);
void wpl_nvtx_pop (const char *domain);

/* For NVTX's extensions: these take its handle of a domain, and return the level. */
int wpl_nvtx_push_unnamed (void *domain);
int wpl_nvtx_pop_by_handle (void *domain);
