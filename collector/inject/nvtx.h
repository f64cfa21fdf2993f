/* Ranges of Warpline's own making, which are recorded as the program's are. */
#pragma once

void wpl_nvtx_push (const char *domain, const char *name);
void wpl_nvtx_pop (const char *domain);
