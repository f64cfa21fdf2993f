#include "import/sniff.h"

#include <glib/gi18n-lib.h>

#include "import/text/text.h"
#include "store/trace.h"

#define SPACES " \t\r\n"
#define MAX_POINTER_BYTES 1024
#define MARKUP_WINDOW_BYTES 1024
#define PROTOBUF_WINDOW_BYTES 8

#define MAGIC(bytes) bytes, sizeof (bytes) - 1

static const char archive_reason[] = N_ ("it is an archive, or is compressed with something other "
                                         "than gzip. Unpack it, and open the trace inside.");
static const char annex_reason[] = N_ (
    "it is a git-annex placeholder, not the trace itself. Fetch the content with “git annex get”.");

static const struct {
  const char *magic;
  size_t size;
  WplFormat format;
  const char *reason;
} signatures[] = {
    {MAGIC ("SQLite format 3\0"), WPL_FORMAT_SQLITE},
    {MAGIC ("\x1f\x8b"), WPL_FORMAT_GZIP},
    {MAGIC ("NVIDIA Tegra Profiler Report "), WPL_FORMAT_NSYS_REPORT},
    {MAGIC ("\0\xff\0\xff\0\xff\0\xff"), WPL_FORMAT_CLOSED,
     N_ ("it is an unfinished Nsight Systems capture (.qdstrm). Finish it with “QdstrmImporter -i "
         "FILE” from the version that recorded it, and open the report that this makes.")},
    {MAGIC ("NVR\0"), WPL_FORMAT_CLOSED,
     N_ ("it is an Nsight Compute report, which holds counters in a closed format and no timeline. "
         "Print it with “ncu --import FILE”.")},
    {MAGIC ("\0\x04\0\0"), WPL_FORMAT_CLOSED,
     N_ ("it is in the closed format that nvprof used before SQLite. Convert it with “nvprof -i "
         "FILE --print-gpu-trace --csv --log-file trace.csv” (CUDA 12 or older), and open "
         "trace.csv.")},
    {MAGIC ("version https://git-lfs."), WPL_FORMAT_CLOSED,
     N_ ("it is a Git LFS pointer, not the trace itself. Fetch the content with “git lfs pull”.")},
    {MAGIC ("/annex/objects/"), WPL_FORMAT_CLOSED, annex_reason},
    {MAGIC ("outs:\n- "), WPL_FORMAT_OTHER,
     N_ ("it is a DVC pointer, not the trace itself. Fetch the content with “dvc pull”.")},
    {MAGIC ("\0\x05\x16\x07"), WPL_FORMAT_OTHER,
     N_ ("it is a file of attributes that macOS keeps beside a real one. Open the file whose name "
         "lacks the “._”.")},
    {MAGIC ("\177ELF"), WPL_FORMAT_OTHER,
     N_ ("it is a program, not a trace. To profile it, run “warpline record PROGRAM”.")},
    {MAGIC ("PK\x03\x04"), WPL_FORMAT_OTHER,
     N_ ("it is a ZIP archive or a spreadsheet. Unpack an archive and open the trace inside; save "
         "a spreadsheet as CSV.")},
    {MAGIC ("\xfd"
            "7zXZ"),
     WPL_FORMAT_OTHER, archive_reason},
    {MAGIC ("\x28\xb5\x2f\xfd"), WPL_FORMAT_OTHER, archive_reason},
    {MAGIC ("BZh9"), WPL_FORMAT_OTHER, archive_reason},
    {MAGIC ("7z\xbc\xaf"), WPL_FORMAT_OTHER, archive_reason},
    {MAGIC ("Rar!"), WPL_FORMAT_OTHER, archive_reason},
};

const char *
wpl_sniff_get_unknown_reason (void)
{
  return _ ("it is not a trace that Warpline knows. Warpline reads its own traces, nvprof and "
            "Visual Profiler files and listings, Nsight Systems reports and exports, PyTorch and "
            "other Chrome traces, and CUDA_PROFILE logs.");
}

static gboolean
is_tar (const char *head, size_t size)
{
  return size > 262 && memcmp (head + 257, "ustar", 5) == 0;
}

static gboolean
is_all_zeros (const char *head, size_t size)
{
  return head[0] == '\0' && memcmp (head, head + 1, size - 1) == 0;
}

/* Programs print such lines as "[Vector addition of 50000 elements]" above their listings. */
static gboolean
is_json (const char *text)
{
  char next = text[0] ? text[1 + strspn (text + 1, SPACES)] : '\0';

  return text[0] == '{' || (text[0] == '[' && (next == '{' || next == ']' || next == '\0'));
}

static gboolean
is_error_page (const char *text, size_t size)
{
  g_autofree char *start = g_ascii_strdown (text, (gssize) strnlen (text, MARKUP_WINDOW_BYTES));

  if (text[0] == '<')
    return strstr (start, "<!doctype html") || strstr (start, "<html") || strstr (start, "<error>");
  return size < MAX_POINTER_BYTES &&
         g_regex_match_simple ("^([45]\\d\\d:? )?(not found|forbidden|unauthorized|access denied)",
                               start, G_REGEX_RAW, 0);
}

/* Perfetto's and XLA's start with a message in field 1, whose tag is a line feed. Its own tags are
 * no text. */
static gboolean
is_protobuf_trace (const char *head, size_t size)
{
  for (size_t i = 1; head[0] == '\n' && i < MIN (size, PROTOBUF_WINDOW_BYTES); i++) {
    if (g_ascii_iscntrl (head[i]) && !g_ascii_isspace (head[i]) && head[i] != '\033')
      return TRUE;
  }
  return FALSE;
}

static WplFormat
refuse (const char **reason, WplFormat format, const char *why)
{
  if (reason)
    *reason = why;
  return format;
}

static WplFormat
sniff_text (const char *head, size_t size, const char **reason)
{
  const char *text = head + strspn (head, SPACES);

  if (text[0] == '<' && g_strstr_len (text, MARKUP_WINDOW_BYTES, "<session"))
    return WPL_FORMAT_NVVP_SESSION;
  if (is_error_page (text, size))
    return refuse (reason, WPL_FORMAT_OTHER,
                   _ ("it is a web page or a server's error message, as a failed download leaves. "
                      "Download the raw file again, signed in if the site needs that."));
  if (size < MAX_POINTER_BYTES && strstr (text, ".git/annex/objects/"))
    return refuse (reason, WPL_FORMAT_CLOSED, _ (annex_reason));
  if (wpl_text_has_cuda_profile_header (head, size))
    return WPL_FORMAT_CUDA_PROFILE;
  if (wpl_text_has_listing (head, size))
    return WPL_FORMAT_LISTING;
  if (is_json (text))
    return WPL_FORMAT_CHROME;
  if (is_protobuf_trace (head, size))
    return refuse (reason, WPL_FORMAT_OTHER,
                   _ ("it looks like a protobuf trace. Convert one of Perfetto's with “traceconv "
                      "json”; for an .xplane.pb, open the .trace.json.gz beside it."));
  if (memchr (head, '\0', MIN (size, MARKUP_WINDOW_BYTES)))
    return refuse (reason, WPL_FORMAT_OTHER, wpl_sniff_get_unknown_reason ());
  return WPL_FORMAT_TEXT;
}

WplFormat
wpl_sniff (const char *head, size_t size, const char **reason)
{
  if (strspn (head, SPACES) == size)
    return refuse (reason, WPL_FORMAT_OTHER,
                   _ ("it is empty. The profiler may have been stopped before it wrote anything, "
                      "or a copy may have failed."));
  if (wpl_trace_has_signature (head, size))
    return WPL_FORMAT_WARPLINE;
  for (size_t i = 0; i < G_N_ELEMENTS (signatures); i++) {
    if (size >= signatures[i].size && memcmp (head, signatures[i].magic, signatures[i].size) == 0)
      return refuse (reason, signatures[i].format,
                     signatures[i].reason ? _ (signatures[i].reason) : NULL);
  }
  if (is_tar (head, size))
    return refuse (reason, WPL_FORMAT_OTHER, _ (archive_reason));
  if (is_all_zeros (head, size))
    return refuse (reason, WPL_FORMAT_OTHER,
                   _ ("it starts with nothing but zeros, as an unfinished download or copy does. "
                      "Copy it again."));
  return sniff_text (head, size, reason);
}
