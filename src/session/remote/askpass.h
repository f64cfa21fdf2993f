/* ssh's questions, for a front end without a terminal. ssh runs warpline-collector as its
 * SSH_ASKPASS, which puts the question to the front end over a socket that has no file. Each end
 * checks that the other is the same user, and the answer is kept nowhere.
 */
#pragma once

#include <gio/gio.h>

/* Set for ssh alone: the address to ask at. */
#define WPL_ENV_ASKPASS "WARPLINE_ASKPASS"

typedef enum {
  WPL_QUESTION_SECRET,   /* a passphrase, a password or a code */
  WPL_QUESTION_HOST_KEY, /* answer "yes" to trust it */
  WPL_QUESTION_CONFIRM,  /* any answer allows it */
  WPL_QUESTION_NONE,     /* only to be shown until it is withdrawn, as for touching a key */
} WplQuestionKind;

typedef struct {
  WplQuestionKind kind;
  char *text;              /* ssh's own words, made safe */
  GCancellable *withdrawn; /* cancelled when ssh stops waiting; it still needs its answer */
} WplQuestion;

typedef void (*WplQuestionFunc) (WplQuestion *question, gpointer user_data);

/* From now on, the questions of every WPL_RUN_CONSOLE run come to `func`, on the main loop. */
void wpl_askpass_listen (WplQuestionFunc func, gpointer user_data);

/* NULL if nobody listens. */
const char *wpl_askpass_get_address (void);

/* Frees the question. NULL refuses. */
void wpl_question_answer (WplQuestion *question, const char *answer);

/* ssh's side: prints the answer, or returns FALSE. */
gboolean wpl_askpass_ask (const char *address, const char *prompt);
