/* Runs one recording from start to end: launches the program, keeps the trace committed, passes on
 * what the front end asks, and decides when it is over.
 *
 * The program never depends on it. When the disk fills or the front end goes, only the recording
 * ends.
 */
#pragma once

/* Takes `control_fd`, which carries session/channel.h. */
void wpl_supervise (int control_fd);
