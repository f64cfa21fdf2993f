#include "deploy.h"

#include <glib/gi18n.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/error.h"
#include "base/text.h"
#include "kit.h"
#include "session/shell.h"

/* The scripts get Warpline's folder as $root, the kit's as $kit, and a name of their own as $new.
 */

enum {
  FACT_SYSTEM,
  FACT_GLIBC,
  FACT_HOME,
  FACT_DATA_FOLDER,
  FACT_TEMPORARY_FOLDER,
  N_FACTS
};

#define PRINT_FACTS                                                                        \
  "printf '%s\\n' \"$(uname -sm)\" \"$(getconf GNU_LIBC_VERSION 2>/dev/null)\" \"$HOME\" " \
  "\"${XDG_DATA_HOME:-$HOME/.local/share}/warpline/remote\" \"${TMPDIR:-/tmp}/warpline-$(id -u)\""

/* Anybody could have made a folder of that name in /tmp. */
#define CHECK_OWNER                            \
  "[ -O \"$root\" ] && [ ! -L \"$root\" ] || " \
  "{ echo 'it is a link, or belongs to someone else'; exit 1; }\n"

/* Follows a folder. */
#define SELF_TEST "/" WPL_KIT_COLLECTOR " " WPL_KIT_TEST_FLAG

#define FIND_KIT CHECK_OWNER "\"$kit\"" SELF_TEST " && { touch \"$kit\" 2>/dev/null; true; }"

/* It also clears out the copies that nobody has used for two months, and those that were cut off.
 */
#define BEGIN_COPY                                                                   \
  "umask 077; mkdir -p \"$root\" || exit\n" CHECK_OWNER                              \
  "find \"$root\" -mindepth 1 -maxdepth 1 \\( -name 'warpline-kit-*' -mtime +60 -o " \
  "-name 'warpline-new-*' -mmin +600 \\) -exec rm -rf {} +\n"                        \
  "mkdir -p \"$new/" WPL_KIT_LIBRARIES "\""

/* Whatever is not read would be taken for commands. */
#define RECEIVE_FILE \
  "umask 077; head -c %zu | { (gzip -dc >\"$new\"/%s); s=$?; cat >/dev/null; exit $s; }"

/* If the name is taken, another run was quicker, or the copy of that name is broken. */
#define END_COPY                                                                \
  "chmod u+x \"$new/" WPL_KIT_COLLECTOR "\" && \"$new\"" SELF_TEST " || exit\n" \
  "mv -T \"$new\" \"$kit\" 2>/dev/null || \"$kit\"" SELF_TEST " ||\n"           \
  "  { rm -rf \"$kit\" && mv -T \"$new\" \"$kit\"; }"

#define FIND_INSTALLED                                                                 \
  "for cli in \"$(command -v warpline)\" \"$HOME/.local/bin/warpline\" "               \
  "\"$HOME/warpline/bin/warpline\"; do\n"                                              \
  "  [ -x \"$cli\" ] || continue\n"                                                    \
  "  cli=$(readlink -f \"$cli\")\n"                                                    \
  "  for folder in \"${cli%/*/*}\"/lib*/warpline \"${cli%/*/*}\"/lib/*/warpline; do\n" \
  "    [ \"$(\"$folder\"" SELF_TEST " 2>/dev/null)\" = '" WPL_KIT_IDENTITY "' ] &&\n"  \
  "      printf '%s\\n' \"$folder\" && exit\n"                                         \
  "  done\n"                                                                           \
  "done; false"

typedef struct {
  WplLink *link;
  WplKit *kit;
  const char *root;
  guint32 serial;
  char *output; /* of the last script */
} Deployment;

static char *
dup_kit_folder (const Deployment *self)
{
  return g_strconcat (self->root, "/warpline-kit-", self->kit->id, NULL);
}

static gboolean
run (Deployment *self, const char *script, GBytes *input)
{
  g_autofree char *folder = dup_kit_folder (self);
  g_autofree char *root = g_shell_quote (self->root);
  g_autofree char *kit = g_shell_quote (folder);
  g_autofree char *text = g_strdup_printf ("root=%s kit=%s; new=\"$root/warpline-new-%08x\"\n%s",
                                           root, kit, self->serial, script);

  g_clear_pointer (&self->output, g_free);
  return wpl_link_run (self->link, text, input, &self->output) == 0;
}

static gboolean
send_file (Deployment *self, const WplKitFile *file)
{
  g_autoptr (GBytes) packed = wpl_kit_file_compress (file);
  g_autofree char *name = g_shell_quote (file->name);
  g_autofree char *script = g_strdup_printf (RECEIVE_FILE, g_bytes_get_size (packed), name);

  return run (self, script, packed);
}

/* "No space left on device", of "gzip: stdout: No space left on device". */
static char *
dup_reason (const char *output)
{
  g_autofree char *line = g_strdup (output);
  const char *colon;

  g_strchug (line);
  line[strcspn (line, "\n")] = '\0';
  colon = g_str_has_suffix (line, "not found") ? NULL : g_strrstr (line, ": ");
  return wpl_text_make_safe (colon ? colon + 2 : *line ? line : _ ("no reason given"));
}

/* Adds to `reasons` if it fails. */
static gboolean
copy_kit (Deployment *self, GString *reasons)
{
  gboolean copied = run (self, BEGIN_COPY, NULL);

  for (guint i = 0; copied && i < self->kit->files->len; i++)
    copied = send_file (self, &g_array_index (self->kit->files, WplKitFile, i));
  if (!copied || !run (self, END_COPY, NULL)) {
    g_autofree char *shown = wpl_shell_show (self->root);
    g_autofree char *reason = dup_reason (self->output);

    g_string_append_printf (
        reasons, copied ? _ ("A copy in %s does not run: %s.") : _ ("Cannot copy it to %s: %s."),
        shown, reason);
    g_string_append_c (reasons, ' ');
    copied = FALSE;
  }
  run (self, "rm -rf \"$new\"", NULL);
  return copied;
}

/* Returns the kit's folder, or NULL after adding to `reasons`. */
static char *
place_kit (WplLink *link, WplKit *kit, char **folders, GString *reasons)
{
  Deployment self = {.link = link, .kit = kit, .serial = g_random_int ()};
  g_autofree char *host = wpl_shell_show (wpl_link_get_host (link));
  g_autofree char *notice = g_strdup_printf (_ ("Copying Warpline to %s, once…"), host);
  gboolean placed = FALSE;

  for (char **folder = folders; *folder && !placed; folder++) {
    self.root = *folder;
    placed = run (&self, FIND_KIT, NULL);
  }
  if (!placed && !wpl_link_get_error (link))
    wpl_link_notify (link, notice);
  for (char **folder = folders; *folder && !placed && !wpl_link_get_error (link); folder++) {
    self.root = *folder;
    placed = copy_kit (&self, reasons);
  }
  g_free (self.output);
  if (!placed)
    g_string_append (
        reasons,
        _ ("Set WARPLINE_REMOTE_DIR to a folder there that has room and may hold programs."));
  return placed ? dup_kit_folder (&self) : NULL;
}

static gboolean
fits (const WplKit *kit, char **facts, GString *reasons)
{
  g_autofree char *theirs = wpl_text_make_safe (facts[FACT_SYSTEM]);
  g_autofree char *ours = NULL;
  struct utsname system;
  gint64 minor;

  uname (&system);
  ours = g_strjoin (" ", system.sysname, system.machine, NULL);
  if (!g_str_equal (ours, theirs))
    g_string_append_printf (reasons, _ ("It is %s, and this Warpline is built for %s."), theirs,
                            ours);
  else if (g_str_has_prefix (facts[FACT_GLIBC], "glibc 2.") &&
           (minor = g_ascii_strtoll (facts[FACT_GLIBC] + strlen ("glibc 2."), NULL, 10)) <
               kit->glibc_minor)
    g_string_append_printf (reasons,
                            _ ("It has glibc 2.%d, and this build of Warpline needs 2.%d."),
                            (int) minor, kit->glibc_minor);
  return reasons->len == 0;
}

static GStrv
choose_folders (char **facts)
{
  const char *wanted = g_getenv (WPL_ENV_REMOTE_DIR);
  g_autofree char *folder = NULL;

  if (!wanted || !*wanted)
    return g_strdupv (facts + FACT_DATA_FOLDER);
  folder = g_build_filename (g_path_is_absolute (wanted) ? "/" : facts[FACT_HOME],
                             wanted + (g_str_has_prefix (wanted, "~/") ? 2 : 0), "warpline-remote",
                             NULL);
  return g_strdupv ((char *[]){folder, NULL});
}

static char *
find_folder (WplLink *link, char **facts, char **folders, GString *reasons)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WplKit) kit = wpl_kit_new (&error);
  g_autofree char *folder = NULL;

  if (!kit)
    g_string_append (reasons, error->message);
  else if (fits (kit, facts, reasons))
    folder = place_kit (link, kit, folders, reasons);
  if (folder || wpl_link_run (link, FIND_INSTALLED, NULL, &folder) == 0)
    return g_steal_pointer (&folder);
  return NULL;
}

char *
wpl_deploy (WplLink *link, GStrv *folders, GError **error)
{
  g_autofree char *host = wpl_shell_show (wpl_link_get_host (link));
  g_autoptr (GString) reasons = g_string_new (NULL);
  g_autofree char *output = NULL;
  g_autofree char *folder = NULL;
  g_auto (GStrv) facts = NULL;

  wpl_link_run (link, PRINT_FACTS, NULL, &output);
  facts = g_strsplit (output, "\n", -1);
  if (g_strv_length (facts) == N_FACTS) {
    *folders = choose_folders (facts);
    folder = find_folder (link, facts, *folders, reasons);
  } else {
    g_string_append (reasons, _ ("Its shell does not answer as a Linux one would."));
  }

  if (folder)
    return g_build_filename (folder, WPL_KIT_COLLECTOR, NULL);
  if (wpl_link_get_error (link))
    g_propagate_error (error, g_error_copy (wpl_link_get_error (link)));
  else
    /* Translators: a host, sentences that say why, and a version. */
    g_set_error (error, WPL_ERROR, WPL_ERROR_UNSUPPORTED,
                 _ ("Warpline cannot run on %s. %s A Warpline %s that is installed there, on the "
                    "PATH or in ~/.local or ~/warpline, would be used instead."),
                 host, reasons->str, WPL_VERSION);
  return NULL;
}
