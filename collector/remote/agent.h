/* The host's end of a recording over ssh. It is a front end like any other there: it runs the
 * preflight and a WplRun. Its stdin and stdout are a channel to the relay, which gets the run's
 * messages and the trace's feed. If that channel closes, the recording goes on to its end.
 */
#pragma once

#define WPL_AGENT_FLAG "--agent"

void wpl_agent_run (void);
